import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { Named } from "@/lib/model/pipelines/definition";
import { BypassAcceptance, BypassView } from "@/lib/model/upkeep/hygiene";
import { namedInPipeline } from "@/lib/pipelines/named-people";
import { acceptBypasses } from "@/lib/reliability/incidents/bypass";
import { listBypasses } from "@/lib/upkeep/hygiene/list";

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
