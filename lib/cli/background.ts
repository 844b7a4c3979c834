import { alertChores } from "@/lib/alerts/watch";
import { diffJobs } from "@/lib/diffs/run";
import { hygieneChores, hygieneJobs } from "@/lib/hygiene/background";
import { erasureJobs } from "@/lib/lineage/erase";
import { type Running, startWorker } from "@/lib/platform/worker";
import { publishChores, publishJobs } from "@/lib/publishes/background";
import { countUnownedBranches } from "@/lib/reliability/hygiene";
import { retentionChore } from "@/lib/retention/chore";

/** Everything that a process does besides answering requests. */
export function startBackground(): Promise<Running> {
  return startWorker(
    [...publishJobs, ...diffJobs, ...hygieneJobs, ...erasureJobs],
    [...publishChores, ...alertChores, ...hygieneChores, countUnownedBranches, retentionChore()],
  );
}
