import { route } from "@/lib/access/route";
import { listBypasses } from "@/lib/hygiene/list";
import { BypassView } from "@/lib/hygiene/views";
import { Named } from "@/lib/pipelines/definition";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the changes to a pipeline's tables that did not go through the gate",
    role: "viewer",
    params: Named,
    returns: pageOf(BypassView),
  },
  ({ params }) => listBypasses(params.name),
);
