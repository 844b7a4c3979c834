import { erasureJobs } from "@/lib/lineage/log/erase";
import { type Running, startWorker } from "@/lib/platform/jobs/worker";
import { publishChores, publishJobs } from "@/lib/publishes/background";
import { diffJobs } from "@/lib/publishes/diffs/run";
import { alertChores } from "@/lib/reliability/alerts/watch";
import { countUnownedBranches } from "@/lib/reliability/metrics/hygiene";
import { hygieneChores, hygieneJobs } from "@/lib/upkeep/hygiene/background";
import { retentionChore } from "@/lib/upkeep/retention/background";

/** Everything that a process does besides answering requests. */
export function startBackground(): Promise<Running> {
  return startWorker(
    [...publishJobs, ...diffJobs, ...hygieneJobs, ...erasureJobs],
    [...publishChores, ...alertChores, ...hygieneChores, countUnownedBranches, retentionChore()],
  );
}
