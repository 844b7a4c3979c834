import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/platform/paging";
import { listExposures } from "@/lib/reliability/exposure";
import { ListQuery } from "@/lib/reliability/rows";
import { ExposureView } from "@/lib/reliability/views";

export const GET = route(
  {
    summary: "Versions that were rolled back, and the runs that read them",
    role: "viewer",
    query: ListQuery,
    returns: pageOf(ExposureView),
  },
  ({ query }) => listExposures(query),
);
