import { route } from "@/lib/access/route";
import { pageOf } from "@/lib/model/common/paging";
import { ExposureView } from "@/lib/model/reliability/metrics";
import { listExposures } from "@/lib/reliability/metrics/exposure";
import { ListQuery } from "@/lib/reliability/metrics/rows";

export const GET = route(
  {
    summary: "Versions that were rolled back, and the runs that read them",
    role: "viewer",
    query: ListQuery,
    returns: pageOf(ExposureView),
  },
  ({ query }) => listExposures(query),
);
