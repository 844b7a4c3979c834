import { route } from "@/lib/access/route";
import { readJobFilters } from "@/lib/lineage/details/job-list";
import { JobFilters } from "@/lib/model/lineage/details";

export const GET = route(
  {
    summary: "List the tags of jobs, and count the jobs that report no datasets",
    role: "viewer",
    returns: JobFilters,
  },
  () => readJobFilters(),
);
