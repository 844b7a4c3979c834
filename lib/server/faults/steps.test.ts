import { afterAll, beforeAll, expect, test } from "vitest";
import { type Fleet, type FleetCommit, startFleet } from "@/lib/testing/faults/fleet";
import { faultSeed, seeded } from "@/lib/testing/faults/random";
import type { StampedPipeline } from "@/lib/testing/faults/stamped-pipeline";
import { sendEvent } from "@/lib/testing/faults/traffic";
import { KEPT } from "@/lib/testing/faults/verdict";
import { createDatabase, type TestDatabase } from "@/lib/testing/postgres";

// A step is the moment just before or just after a commit, to Tidegate's database or to the warehouse.
// They are found by watching one undisturbed scene, so a commit that is added later is tested too.

const wanted = process.env.TIDEGATE_FAULT_STEPS || "2";
const timeout = wanted === "2" ? undefined : 3_600_000;

let database: TestDatabase;
let fleet: Fleet;
let pipeline: StampedPipeline;
const steps: string[] = [];
const acknowledged: string[] = [];

/** Ingest, open, seal, audit, approve, publish and roll back. `strikes` hears the name of each step. */
async function playScene(strikes: (step: string) => boolean) {
  const counts = new Map<string, number>();
  fleet.onCommit = ({ where, what, moment }: FleetCommit) => {
    const commit = `${where}: ${what}`;
    const nth = (counts.get(commit) ?? 0) + 1;
    if (moment === "after") counts.set(commit, nth);
    return strikes(`${moment} ${commit} (${nth})`);
  };
  return fleet.hurried(async () => {
    acknowledged.push(await sendEvent(fleet.api));
    await pipeline.run({ isRolledBack: true });
    return fleet.judge(acknowledged);
  });
}

/** False if the scene went by without that step, as the order of background work can differ. */
async function strikeAt(step: string, fault: () => unknown): Promise<boolean> {
  let struck: Promise<unknown> | undefined;
  const verdict = await playScene((passing) => {
    if (struck || passing !== step) return false;
    struck = Promise.resolve().then(fault);
    return true;
  });
  fleet.onCommit = undefined;
  await struck;
  expect(verdict, step).toEqual(KEPT);
  return struck !== undefined;
}

beforeAll(async () => {
  database = await createDatabase();
  fleet = await startFleet({ replicas: 1, databaseUrl: database.url });
  pipeline = await fleet.pipeline({ approval: "manual", tables: { a: "swap", b: "swap", log: "append" } });
  await pipeline.run();
  // The first rollback leaves a hold and an incident, which every later scene begins with.
  await playScene(() => false);
  await playScene((step) => {
    if (step.startsWith("after")) steps.push(step.replace("after", "before"), step);
    return false;
  });
});
afterAll(async () => {
  await fleet?.stop();
  await database.drop();
});

test("the steps take in ingest, opening, sealing, the audit, the publish and the rollback", () => {
  const landmarks = [
    /database: .*INSERT lineage_chunks/,
    /database: INSERT publishes/,
    /warehouse: CREATE SCHEMA \(1\)/,
    /warehouse: .*CREATE SCHEMA.*DROP SCHEMA/,
    /database: INSERT results/,
    /database: .*INSERT operations \(1\)/,
    /warehouse: INSERT receipts.*INSERT log.*CREATE VIEW/,
    /warehouse: INSERT receipts.*DELETE log.*CREATE VIEW/,
  ];
  expect(
    landmarks.filter((landmark) => !steps.some((step) => landmark.test(step))),
    steps.join("\n"),
  ).toEqual([]);
});

const cutConnections = () => {
  fleet.storeWire.cut();
  fleet.replicas[0].wire.cut();
};

test.for([
  ["kill -9", () => fleet.replicas[0].restart()],
  ["losing every connection", cutConnections],
] as const)("%s at any step breaks no promise", { timeout }, async ([name, fault]) => {
  const most = wanted === "all" ? steps.length : Number(wanted);
  const missed: string[] = [];
  let struck = 0;
  for (const step of seeded(faultSeed(), name).shuffled(steps)) {
    if (struck === most) break;
    if (await strikeAt(step, fault)) struck += 1;
    else missed.push(step);
  }
  console.log(
    `${name}: struck at ${struck} of ${steps.length} steps.`,
    ...missed.map((step) => `\nNot met: ${step}`),
  );
  expect(struck).toBeGreaterThanOrEqual(Math.min(most, steps.length * 0.9));
});

test("a job that was taken from the queue, but whose worker never heard of it, is run", async () => {
  const taking = steps.find((step) => /^after database: UPDATE _private_job.* \(1\)/.test(step));
  expect(await strikeAt(String(taking), cutConnections)).toBe(true);
});
