import { route } from "@/lib/access/route";
import { listRestrictions } from "@/lib/pipelines/named-people";
import { Restriction } from "@/lib/pipelines/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  {
    summary: "List the pipelines whose approval rule leaves the caller out",
    role: "viewer",
    returns: pageOf(Restriction),
  },
  ({ actor }) => listRestrictions(actor),
);
