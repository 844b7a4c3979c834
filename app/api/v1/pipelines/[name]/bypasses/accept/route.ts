import { route } from "@/lib/access/route";
import { listBypasses } from "@/lib/hygiene/list";
import { BypassAcceptance, BypassView } from "@/lib/hygiene/views";
import { Named } from "@/lib/pipelines/definition";
import { namedInPipeline } from "@/lib/pipelines/named-people";
import { pageOf } from "@/lib/platform/paging";
import { acceptBypasses } from "@/lib/reliability/bypass";

export const POST = route(
  {
    summary: "Accept changes that did not go through the gate",
    role: "approver",
    guard: namedInPipeline,
    params: Named,
    body: BypassAcceptance,
    returns: pageOf(BypassView),
  },
  ({ actor, params, body }) => acceptBypasses(actor, params.name, body).then(() => listBypasses(params.name)),
);
