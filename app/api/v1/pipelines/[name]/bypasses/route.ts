import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { Named } from "@/lib/model/pipelines/definition";
import { BypassView } from "@/lib/model/upkeep/hygiene";
import { listBypasses } from "@/lib/upkeep/hygiene/list";

export const GET = route(
  {
    summary: "List the changes to a pipeline's tables that did not go through the gate",
    role: "viewer",
    params: Named,
    returns: pageOf(BypassView),
  },
  ({ params }) => listBypasses(params.name),
);
