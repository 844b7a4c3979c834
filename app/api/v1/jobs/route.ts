import { route } from "@/lib/access/route";
import { listJobs } from "@/lib/lineage/details/job-list";
import { pageOf } from "@/lib/model/common/paging";
import { JobSummary, JobsQuery } from "@/lib/model/lineage/details";

export const GET = route(
  { summary: "List jobs, by DAG", role: "viewer", query: JobsQuery, returns: pageOf(JobSummary) },
  ({ query }) => listJobs(query),
);
