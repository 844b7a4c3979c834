import type { JobHelpers } from "graphile-worker";

/**
 * Divides a lane's workers among groups of jobs. Any group may use the first `common` of them. The
 * rest are kept for groups that have nothing running, so no one group can make another wait.
 */
export class Shares {
  readonly #running: string[] = [];

  constructor(private readonly common: number) {}

  /** The groups that may start no more jobs now. The queue passes over jobs that have one as a flag. */
  readonly full = (): string[] => (this.#running.length < this.common ? [] : [...this.#running]);

  async run(group: string | undefined, helpers: JobHelpers, work: () => Promise<void>): Promise<void> {
    if (group === undefined) return work();
    if (this.full().includes(group)) return handBack(helpers, group);
    this.#running.push(group);
    try {
      await work();
    } finally {
      this.#running.splice(this.#running.indexOf(group), 1);
    }
  }
}

/** The job keeps its place in the order. */
async function handBack(helpers: JobHelpers, group: string): Promise<void> {
  const { job } = helpers;
  await helpers.addJob(job.task_identifier, job.payload, {
    jobKey: job.key ?? undefined,
    queueName: (await helpers.getQueueName()) ?? undefined,
    runAt: job.run_at,
    flags: [group],
  });
}
