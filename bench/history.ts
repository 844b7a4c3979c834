import assert from "node:assert/strict";
import { omit } from "es-toolkit";
import { sql, type TestDatabase } from "@/lib/testing/postgres";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { assertAgreement, assertFreshness } from "./support/agreement";
import { anomalyHistory } from "./support/anomaly-history";
import { type Benchmark, type Figure, inTurns, median, ms, timed } from "./support/figures";
import { fillHistory } from "./support/history";
import { PAGES, RELEASE_PAGES } from "./support/pages";
import { copyOf, createPast } from "./support/past";
import { RELEASE, spawnRelease } from "./support/release";
import { count, scaled } from "./support/scale";
import { derived } from "./support/servers";

const ROUNDS = 9;
const RELEASE_ROUNDS = 15;
const SIZE = scaled(1_000_000);

const open = ({ api }: TidegateProcess, paths: string[]): Promise<number> =>
  timed(() => Promise.all(paths.map((path) => api.get(path))));

async function againstRelease(today: TidegateProcess, release: TidegateProcess): Promise<Figure[]> {
  await assertAgreement(today, release);
  const figures: Figure[] = [];
  for (const [page, paths] of Object.entries(RELEASE_PAGES)) {
    const times = await inTurns(RELEASE_ROUNDS, {
      release: () => open(release, paths),
      today: () => open(today, PAGES[page] ?? assert.fail(page)),
    });
    figures.push({
      work: `${page}, with ${count(SIZE)} results: speed against ${RELEASE.version}`,
      measured: `${ms(median(times.today))}, ${ms(median(times.release))}`,
      value: median(times.release) / median(times.today),
      target: { least: 4 },
    });
  }
  await assertFreshness(today);
  return figures;
}

async function againstTenth(
  long: TidegateProcess,
  short: TidegateProcess,
  pages: typeof PAGES,
  what: string,
): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [page, paths] of Object.entries(pages)) {
    const times = await inTurns(ROUNDS, {
      short: () => open(short, paths),
      long: () => open(long, paths),
    });
    figures.push({
      work: `${page}, with ${count(SIZE)} ${what}: against a tenth`,
      measured: `${ms(median(times.long))}, ${ms(median(times.short))}`,
      value: median(times.long) / median(times.short),
      target: { most: 2 },
    });
  }
  return figures;
}

/** The same pipelines and jobs: on the release and today, and then with a past ten times as long. */
export const history: Benchmark = async () => {
  const servers: TidegateProcess[] = [];
  const databases: TestDatabase[] = [];
  async function serve(database: TestDatabase, spawn: typeof spawnTidegate): Promise<TidegateProcess> {
    databases.push(database);
    const server = await spawn({ built: true, databaseUrl: database.url });
    servers.push(server);
    if (spawn === spawnTidegate) await derived(server);
    await sql(database.url, "VACUUM ANALYZE");
    return server;
  }
  try {
    const [past, short] = await Promise.all([
      createPast(SIZE),
      createPast(SIZE / 10).then((tenth) => serve(tenth, spawnTidegate)),
    ]);
    const copy = await copyOf(past);
    const [long, release] = await Promise.all([serve(copy, spawnTidegate), serve(past, spawnRelease)]);
    const speeds = await againstRelease(long, release);
    await release.stop();
    // Both have the same short log of events.
    const pages = omit(PAGES, ["ingest inspector", "search in the inspector"]);
    return [...speeds, ...(await againstTenth(long, short, pages, "results")), ...(await anomalyHistory())];
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    for (const { drop } of databases) await drop();
  }
};

/** Every page again, after a million events that were really sent. */
export const historyOfEvents: Benchmark = async () => {
  const [short, long] = await Promise.all([spawnTidegate({ built: true }), spawnTidegate({ built: true })]);
  try {
    await fillHistory(short, SIZE / 10);
    await fillHistory(long, SIZE);
    return await againstTenth(long, short, PAGES, "events and results");
  } finally {
    await Promise.all([short.stop(), long.stop()]);
  }
};
