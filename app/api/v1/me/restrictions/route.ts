import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { Restriction } from "@/lib/model/pipelines/pipeline";
import { listRestrictions } from "@/lib/pipelines/named-people";

export const GET = route(
  {
    summary: "List the pipelines whose approval rule leaves the caller out",
    role: "viewer",
    returns: pageOf(Restriction),
  },
  ({ actor }) => listRestrictions(actor),
);
