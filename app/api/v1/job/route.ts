import { route } from "@/lib/access/route";
import { readJob } from "@/lib/lineage/details/job";
import { JobView, NameQuery } from "@/lib/model/lineage/details";

export const GET = route(
  { summary: "Read a job", role: "viewer", query: NameQuery, returns: JobView },
  ({ query }) => readJob(query),
);
