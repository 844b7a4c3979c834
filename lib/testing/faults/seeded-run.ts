import { setTimeout as sleep } from "node:timers/promises";
import { mapValues, sum } from "es-toolkit";
import { onTestFinished } from "vitest";
import { type FleetOptions, startFleet } from "./fleet";
import { ambush, MISHAPS, type MishapName } from "./mishaps";
import { startOwnCluster } from "./own-cluster";
import { faultSeed, seeded } from "./random";
import type { Site } from "./site";
import type { Plan, StampedPipeline } from "./stamped-pipeline";
import { keepReading, sendEvents } from "./traffic";
import { type Verdict, verdictSoFar } from "./verdict";

export type RunOptions = Pick<FleetOptions, "command" | "env"> & {
  site: Site;
  /** It goes on until this many are `faulted`. */
  publishes: number;
  mishaps?: MishapName[];
  /** Of each pipeline. With more, each fault meets more publishes. */
  copies?: number;
  /** Cuts short the waits for heartbeats and retries. */
  isHurried?: boolean;
  /** Hears how it stands after each fault. If it gives true, the run ends early. */
  onRound?(tally: Tally, verdict: Verdict): boolean;
};

type Counts = Record<string, number>;

export type Tally = {
  seed: string;
  publishes: number;
  /** The publishes that were under way when a fault struck, or while it lasted. */
  faulted: number;
  outcomes: Counts;
  faults: Counts;
};

const count = (counts: Counts, name: string) => Object.assign(counts, { [name]: (counts[name] ?? 0) + 1 });

function planOf(seed: string, stream: string): Plan & { isRace: boolean } {
  const random = seeded(seed, stream);
  return {
    isBad: random.chance(0.15),
    writerDies: random.chance(0.1),
    writesLate: random.chance(0.15),
    isRejected: random.chance(0.1),
    isRerun: random.chance(0.2),
    isRolledBack: random.chance(0.15),
    isRace: random.chance(0.1),
  };
}

/**
 * Two replicas publish to a store in rounds. In each, one fault lies in wait, and every pipeline that is free begins a
 * publish. So the number of faults hardly depends on the machine's speed.
 */
export async function seededRun(options: RunOptions) {
  const { site, mishaps = Object.keys(MISHAPS) as MishapName[] } = options;
  const cluster = await startOwnCluster();
  onTestFinished(cluster.remove);
  const fleet = await startFleet({ ...options, replicas: 2, databaseUrl: cluster.url });
  onTestFinished(fleet.stop);
  const pipelines: StampedPipeline[] = [];
  for (const tables of Array.from({ length: options.copies ?? 1 }, () => site.layouts).flat())
    for (const approval of ["auto", "manual"] as const)
      pipelines.push(await fleet.pipeline({ tables, approval }));

  const seed = faultSeed();
  const tally: Tally = { seed, publishes: 0, faulted: 0, outcomes: {}, faults: {} };
  const underWay = new Map<StampedPipeline, { unfaulted: number; ended: Promise<void> }>();
  const begun = pipelines.map(() => 0);
  const done = new AbortController();
  onTestFinished(() => done.abort());

  function begin(pipeline: StampedPipeline, at: number): void {
    if (underWay.has(pipeline)) return;
    begun[at] = (begun[at] ?? 0) + 1;
    const plan = planOf(seed, `publish ${begun[at]} of ${at}`);
    const isRace = plan.isRace && pipeline.canRace;
    const publish = async () => {
      for (const state of isRace ? await pipeline.race() : [await pipeline.run(plan)])
        count(tally.outcomes, state);
      tally.publishes = sum(Object.values(tally.outcomes));
      Object.assign(underWay.get(pipeline) ?? {}, { unfaulted: 0 });
      await pipeline.review();
      underWay.delete(pipeline);
    };
    // One that cannot go on stays under way, and so gets no more work.
    const giveUp = (error: unknown) => {
      pipeline.broken.push(["stuck", String(error)]);
      done.abort();
    };
    underWay.set(pipeline, { unfaulted: isRace ? 2 : 1, ended: publish().catch(giveUp) });
  }
  const allEnded = () => Promise.all([...underWay.values()].map(({ ended }) => ended));

  function countFaulted(): void {
    for (const one of underWay.values()) [tally.faulted, one.unfaulted] = [tally.faulted + one.unfaulted, 0];
  }

  async function outlast(): Promise<void> {
    await allEnded();
    pipelines.forEach(begin);
    countFaulted();
    await allEnded();
  }

  async function playRounds(): Promise<void> {
    const stage = { fleet, cluster, random: seeded(seed, "faults"), pipelines: pipelines.length, outlast };
    for (let deck: MishapName[] = []; tally.faulted < options.publishes && !done.signal.aborted; ) {
      if (deck.length === 0) deck = stage.random.shuffled(mishaps);
      const name = deck.pop() as MishapName;
      const missed = new AbortController();
      const over = ambush(name, stage, missed.signal, () => {
        count(tally.faults, name);
        countFaulted();
      });
      pipelines.forEach(begin);
      void allEnded().then(() => missed.abort());
      await over;
      // Stragglers meet the next fault too, as they recover from this one.
      while (underWay.size > pipelines.length / 4 && !done.signal.aborted) await sleep(50);
      if (options.onRound?.(tally, verdictSoFar({ api: fleet.api, pipelines }))) break;
    }
    await allEnded();
  }

  const paced = options.isHurried ? fleet.hurried : <Result>(work: () => Promise<Result>) => work();
  const [acknowledged, , ...reads] = await Promise.all([
    options.isHurried ? sendEvents(fleet.api, done.signal) : sendEvents(fleet.api, done.signal, 1, 1500),
    paced(playRounds).finally(() => done.abort()),
    ...pipelines.flatMap((pipeline) =>
      pipeline.place.readers.map((one) =>
        keepReading(pipeline, one, () => underWay.has(pipeline), done.signal),
      ),
    ),
  ]);
  const verdict = await paced(() => fleet.judge(acknowledged));
  const totals = {
    ...tally,
    reads: sum(reads),
    events: acknowledged.length,
    repeatedCalls: fleet.api.retries(),
  };
  console.log({ ...totals, broken: mapValues(verdict, (sentences) => sentences?.length) });
  return { ...totals, verdict };
}
