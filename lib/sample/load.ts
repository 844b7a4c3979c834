import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { db, transaction } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { type Caller, createCallers, removeCallers } from "./callers";
import { Clock, moveTimesBack } from "./clock";
import { Datasets } from "./events";
import { grantReading, playLoad, playReports, playSourceCheck, type Stage } from "./play";
import { clearSample, SAMPLE_LOCK } from "./remove";
import { DEFINITIONS, PIPELINE_NAMES, STORE } from "./shop/pipelines";
import { type Day, storyUpTo } from "./shop/story";
import { lineageProjected } from "./waiting";
import { createWarehouse, requireRightToCreate, withOwnConnection } from "./warehouse";

export type LoadOptions = {
  serverUrl: string;
  progress(line: string): void;
  signal?: AbortSignal;
};

const DAYS_PER_PROGRESS_LINE = 5;

async function requireFreeNames(): Promise<void> {
  const taken =
    (await db().store.findUnique({ where: { name: STORE } })) ??
    (await db().pipeline.findFirst({ where: { name: { in: PIPELINE_NAMES } } }));
  if (!taken) return;
  throw new Error(
    `The sample needs the name \`${taken.name}\`, which is already yours. Load it under another TIDEGATE_HOME or DATABASE_URL.`,
  );
}

/** Gives the namespace that the warehouse has in lineage. */
async function definePipelines(admin: Caller): Promise<string> {
  let namespace = "";
  for (const definition of DEFINITIONS) {
    // Labelled from its first moment, so that no interruption leaves it looking like a user's own.
    await db().pipeline.create({
      data: { name: definition.name, definition: { name: definition.name }, revision: 0, sample: true },
    });
    const { datasets } = await admin<PipelineView>("PUT", `/pipelines/${definition.name}`, definition);
    namespace = datasets[0]?.namespace ?? namespace;
  }
  return namespace;
}

async function playStory(stage: Stage, story: Day[], progress: LoadOptions["progress"]): Promise<void> {
  for (const [day, { sourceChecks, loads, reportsAt }] of story.entries()) {
    for (const check of sourceChecks) await playSourceCheck(stage, check);
    for (const load of loads) {
      await playLoad(stage, load);
      if (day === 0) await grantReading(stage, load.pipeline.definition.target);
    }
    if (reportsAt) await playReports(stage, reportsAt);
    if (day > 0 && day % DAYS_PER_PROGRESS_LINE === 0) progress(`  day ${day} of ${story.length - 1}`);
  }
}

async function build(database: string, { serverUrl, progress, signal }: LoadOptions): Promise<void> {
  progress(`Building the sample warehouse in the database ${database}…`);
  const warehouse = await createWarehouse(database);
  try {
    const story = storyUpTo(new Date());
    const callers = await createCallers(serverUrl, signal);
    await callers.admin("PUT", `/stores/${STORE}`, warehouse.store);
    const clock = new Clock();
    await clock.jumpTo(story.definedAt);
    const datasets = new Datasets(warehouse, { namespace: await definePipelines(callers.admin), database });

    progress("Running a month of the sample's pipelines through the gate…");
    await playStory({ ...callers, warehouse, datasets, clock }, story.days, progress);
    await lineageProjected();
    await removeCallers();
    await transaction(async (tx) => {
      await moveTimesBack(tx, clock.jumps);
      await tx.sampleWarehouse.update({ where: { database }, data: { loadedAt: new Date() } });
    });
  } finally {
    await warehouse.close();
  }
}

/** Loads the sample through the server at `serverUrl`, unless it is there already. */
export function loadSample(options: LoadOptions): Promise<void> {
  return withOwnConnection(async (connection) => {
    await connection.query(`SELECT pg_advisory_lock(${SAMPLE_LOCK})`);
    const earlier = await db().sampleWarehouse.findFirst();
    if (earlier?.loadedAt) return options.progress("The sample is already loaded.");
    await requireRightToCreate();
    if (earlier) {
      options.progress("Clearing away a sample that was left incomplete…");
      await clearSample(earlier.database);
    }
    await requireFreeNames();

    const { database } = await db().sampleWarehouse.create({
      data: { database: `sample_${newId().slice(0, 6)}` },
    });
    try {
      await build(database, options);
    } catch (error) {
      // If this fails too, the record stays and the next load clears it. The first cause says more.
      await clearSample(database).catch(() => undefined);
      throw error;
    }
  });
}
