import { expect, test } from "vitest";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { withWarehouse } from "@/lib/testing/gate";
import { CLI } from "@/lib/testing/programs";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

/** Writes one row for its day, which is null on BAD_DAY, and proposes that day. */
const WRITER = `import pg from "pg"; import fs from "node:fs";
  const { TIDEGATE_BRANCH, TIDEGATE_KEY: day, TIDEGATE_WATERMARKS_FILE, ...env } = process.env;
  console.log("loading", day, env.TIDEGATE_PERIOD_END, "after", env.TIDEGATE_WATERMARK_DAY, env.TIDEGATE_FULL_LOAD);
  const client = new pg.Client(env.WAREHOUSE);
  await client.connect();
  await client.query(\`CREATE TABLE "\${TIDEGATE_BRANCH}".orders AS SELECT nullif($1::text, $2) AS day\`, [day, env.BAD_DAY]);
  await client.end();
  fs.writeFileSync(TIDEGATE_WATERMARKS_FILE, "day=" + day);`;
const COMMAND = ["--", "node", "--input-type=module", "-e", WRITER];

async function cli(exitCode: number, line: string, command: string[] = [], BAD_DAY = ""): Promise<string> {
  const child = startNode([CLI, ...line.split(" "), ...command], {
    TIDEGATE_URL: tidegate.url,
    TIDEGATE_TOKEN: ADMIN_TOKEN,
    WAREHOUSE: gate.warehouse.writer.url,
    BAD_DAY,
  });
  expect(await child.exited, child.output()).toBe(exitCode);
  return child.output();
}

const daily = (name: string) =>
  gate.pipeline({
    name,
    approval: "auto",
    watermarks: { day: "date" },
    tables: [{ name: "orders", load: "append", checks: [{ type: "not_null", column: "day" }] }],
  });
const watermarkOf = async (name: string) =>
  (await tidegate.api.get(`/pipelines/${name}/watermarks`)).values.day;

test("a backfill stops at a blocked day, and resumes there without loading a day twice", async () => {
  const pipeline = await daily("backfilled");
  const line = "backfill backfilled --from 2026-01-30 --to 2026-02-01";
  expect(await cli(11, line, COMMAND, "2026-01-31")).toContain(
    "3 days: 1 published, 1 blocked, 1 not started.",
  );
  expect(await watermarkOf("backfilled")).toBe("2026-01-30");

  const resumed = await cli(0, line, COMMAND);
  expect(resumed).toContain("[1/3] 2026-01-30: already published");
  expect(resumed.match(/^loading.*/gm)).toEqual([
    "loading 2026-01-31 2026-02-01 after 2026-01-30 false",
    "loading 2026-02-01 2026-02-02 after 2026-01-31 false",
  ]);
  expect(await pipeline.ids()).toEqual(["2026-01-30", "2026-01-31", "2026-02-01"]);
  expect(await watermarkOf("backfilled")).toBe("2026-02-01");
});

test("a command is handed its watermarks and proposes new ones, and a reset asks for a full load", async () => {
  const pipeline = await daily("nightly");
  await cli(0, "watermarks set nightly day=2026-01-01 --reason start --yes");
  const refused = await cli(12, "run nightly --key tomorrow", COMMAND);
  expect(refused).toMatch(/after 2026-01-01 false.*`day` must be a date/s);

  await cli(0, "watermarks reset nightly --reason reload --yes");
  expect(await cli(0, "run nightly --key 2026-01-02", COMMAND)).toMatch(
    /after {2}true.*day: not set -> 2026-01-02/s,
  );
  expect([await pipeline.ids(), await watermarkOf("nightly")]).toEqual([["2026-01-02"], "2026-01-02"]);
});
