import { route } from "@/lib/access/route";
import { listJobs } from "@/lib/lineage/details/job-list";
import { JobSummary, JobsQuery } from "@/lib/lineage/details/views";
import { pageOf } from "@/lib/platform/paging";

export const GET = route(
  { summary: "List jobs, by DAG", role: "viewer", query: JobsQuery, returns: pageOf(JobSummary) },
  ({ query }) => listJobs(query),
);
