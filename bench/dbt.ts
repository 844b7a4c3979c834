import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { range } from "es-toolkit";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { createWarehouse } from "@/lib/testing/warehouse";
import { createProject, dbtEnv, type Files } from "@/peers/support/dbt";
import { type Finished, runProgram, runTidegate } from "@/peers/support/programs";
import { type Benchmark, inTurns, median, ms, timed } from "./support/figures";
import { Gate } from "./support/gate";
import { count, scaled } from "./support/scale";

const ROUNDS = 3;
const VIEWS = 20;
const TABLES = 29;

const events = (from: number, to: number): string => `
  SELECT n AS id, n % 10000 AS customer_id, (n % 500)::numeric(10, 2) AS amount, date '2026-01-01' + n % 365 AS day
  FROM generate_series(${from}, ${to}) n`;

const sources = (rows: number): string => `
  CREATE SCHEMA raw;
  CREATE TABLE raw.events AS ${events(1, rows)};
  CREATE TABLE raw.customers AS SELECT n AS id, 'Customer ' || n AS name, n % 20 AS region FROM generate_series(0, 9999) n;
  ANALYZE raw.events, raw.customers`;

/** Staging views, tables of 10,000 rows on them, and one large incremental model. Each table has two tests. */
function projectFiles(): Files {
  const tables = range(TABLES).map((at) => `mart_${at}`);
  const tested = (name: string) => ({ name, columns: [{ name: "id", data_tests: ["unique", "not_null"] }] });
  return {
    "dbt_project.yml": {
      name: "bench",
      profile: "billing",
      models: { bench: { staging: { "+schema": "staging" } } },
    },
    "models/schema.yml": {
      sources: [{ name: "raw", tables: [{ name: "events" }, { name: "customers" }] }],
      models: [...tables, "events"].map(tested),
    },
    "models/events.sql": `{{ config(materialized='incremental', unique_key='id') }}
      select * from {{ source('raw', 'events') }}
      {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}`,
    ...Object.fromEntries([
      ...range(VIEWS).map((at) => [
        `models/staging/stg_${at}.sql`,
        `select *, ${at} as feed from {{ source('raw', 'customers') }}`,
      ]),
      ...tables.map((name, at) => [
        `models/${name}.sql`,
        `{{ config(materialized='table') }} select *, rank() over (partition by region order by id) from {{ ref('stg_${at % VIEWS}') }}`,
      ]),
    ]),
  };
}

async function succeed(running: Promise<Finished>): Promise<string> {
  const { code, stdout, output } = await running;
  assert.equal(code, 0, output);
  return stdout;
}

export const dbt: Benchmark = () =>
  Gate.with(async (gate) => {
    const rows = scaled(1_000_000);
    const batch = Math.ceil(rows / 100);
    const server = { TIDEGATE_URL: gate.tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN };
    const prepare = async ({ writer }: typeof gate.warehouse) => {
      const place = {
        cwd: await createProject(projectFiles()),
        env: { ...(await dbtEnv(writer.url)), ...server },
      };
      await writer.sql(sources(rows));
      await succeed(runProgram("dbt", ["build"], place));
      const load = (round: number) =>
        writer.sql(`INSERT INTO raw.events ${events(rows + round * batch + 1, rows + (round + 1) * batch)}`);
      return { place, load, rows: () => writer.sql("SELECT count(*) FROM finance.events") };
    };
    const warehouse = await createWarehouse();
    const [plain, gated] = [await prepare(warehouse), await prepare(gate.warehouse)];
    try {
      await succeed(runTidegate(["dbt", "init", "--yes", "--approval", "auto"], gated.place));
      const times = await inTurns(ROUNDS, {
        async plain(round) {
          await plain.load(round);
          return timed(() => succeed(runProgram("dbt", ["build"], plain.place)));
        },
        async gated(round) {
          await gated.load(round);
          let answer = "";
          const time = await timed(async () => {
            answer = await succeed(runTidegate(["dbt", "build", "--json"], gated.place));
          });
          await gate.settle(JSON.parse(answer));
          return time;
        },
      });
      assert.deepEqual(await gated.rows(), await plain.rows());
      return [
        {
          work: `dbt build of ${VIEWS + TABLES + 1} models, one incremental with ${count(rows)} rows`,
          measured: `${ms(median(times.gated))} until published, plain dbt ${ms(median(times.plain))}`,
          value: median(times.gated) / median(times.plain),
          target: { most: 1.25 },
        },
      ];
    } finally {
      await warehouse.drop();
      for (const { place } of [plain, gated]) await rm(place.cwd, { recursive: true });
    }
  });
