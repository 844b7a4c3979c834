import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startFleet } from "@/lib/testing/faults/fleet";
import { MISHAPS } from "@/lib/testing/faults/mishaps";
import { startOwnCluster } from "@/lib/testing/faults/own-cluster";
import { faultSeed, seeded } from "@/lib/testing/faults/random";
import type { Shape, StampedPipeline } from "@/lib/testing/faults/stamped-pipeline";
import { readProduction, sendEvents } from "@/lib/testing/faults/traffic";
import { KEPT } from "@/lib/testing/faults/verdict";

const seed = faultSeed();
const publishes = Number(process.env.TIDEGATE_FAULT_PUBLISHES || 16);
const isShort = publishes < 100;
const PUBLISHES_PER_FAULT = isShort ? 4 : 15;

const SHAPES: Shape[] = [
  { a: "swap", b: "swap", c: "swap" },
  { log: "append", lines: "append" },
  ...(isShort
    ? []
    : [
        { a: "swap", b: "swap" },
        { a: "swap", log: "append" },
      ]),
].flatMap((tables) => ["auto", "manual"].map((approval) => ({ tables, approval })));

type Tally = Record<string, number>;
const count = (tally: Tally, name: string) => Object.assign(tally, { [name]: (tally[name] ?? 0) + 1 });

function planOf(number: number) {
  const random = seeded(seed, `publish ${number}`);
  return {
    isBad: random.chance(0.15),
    writerDies: random.chance(0.1),
    isRejected: random.chance(0.1),
    isRerun: random.chance(0.2),
    isRolledBack: random.chance(0.15),
  };
}

test(`${publishes} publishes under the faults of seed ${seed} break no promise`, {
  timeout: 180_000 + publishes * 3000,
}, async () => {
  const cluster = await startOwnCluster();
  onTestFinished(cluster.remove);
  const fleet = await startFleet({
    replicas: isShort ? 2 : 3,
    databaseUrl: cluster.url,
    patienceSeconds: { warehouse: 2 },
  });
  onTestFinished(fleet.stop);
  const pipelines = await Promise.all(SHAPES.map(fleet.pipeline));
  const outcomes: Tally = {};
  const faults: Tally = {};

  // Each fault lets the next few publishes begin, so their number does not depend on the machine's speed.
  let begun = 0;
  let allowed = 0;
  const done = new AbortController();
  onTestFinished(() => done.abort());
  const publishOn = async (pipeline: StampedPipeline) => {
    while (begun < publishes && !done.signal.aborted) {
      if (begun < allowed) count(outcomes, await pipeline.run(planOf(++begun)));
      else await sleep(20);
    }
  };
  const injectFaults = async () => {
    const random = seeded(seed, "faults");
    for (let round = []; allowed < publishes; ) {
      if (round.length === 0) round = random.shuffled(Object.keys(MISHAPS));
      const name = round.pop();
      allowed = Math.min(allowed + PUBLISHES_PER_FAULT, publishes);
      if (await MISHAPS[name]({ fleet, cluster, random })) count(faults, name);
      if (!isShort) console.log(`${begun} publishes begun; ${name}`);
      while (begun < allowed && !done.signal.aborted) await sleep(20);
    }
  };
  const work = () => Promise.all([injectFaults(), ...pipelines.map(publishOn)]).finally(() => done.abort());
  // The long form waits for heartbeats and retries as production would.
  const paced = isShort ? fleet.hurried : (run) => run();

  const [readings, acknowledged] = await Promise.all([
    readProduction(fleet.warehouse, pipelines, done.signal),
    sendEvents(fleet.api, done.signal),
    paced(work),
  ]);
  const verdict = await paced(() => fleet.judge(acknowledged));
  verdict.mixed.push(...readings.mixed);

  const counts = { reads: readings.reads, events: acknowledged.length, repeatedCalls: fleet.api.retries() };
  const broken = Object.fromEntries(Object.entries(verdict).map(([name, { length }]) => [name, length]));
  console.log({ seed, publishes: begun, outcomes, ...counts, faults, broken });
  expect(verdict).toEqual(KEPT);
  expect([outcomes.published, counts.reads, counts.events, Object.keys(faults).length]).not.toContainEqual(
    expect.toSatisfy((found) => !found),
  );
});
