import { cp, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Stats } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import { packageRoot } from "@/lib/platform/paths";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { edgesOf } from "@/lib/testing/lineage";
import { createPipelineToken } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse } from "@/lib/testing/warehouse";
import { columnEdges, expectCleanIngest, runsOf } from "../support/openlineage";
import { runTidegate } from "../support/programs";
import { pythonTools } from "../support/python";

const EXAMPLE = join(packageRoot(), "examples", "dbt-postgres");
const LEFTOVERS = /\/(\.venv|target|live|logs)$/;
const tidegate = withTidegate();

test("three publishes by dbt-ol give one graph under production names, each linked to its runs", {
  timeout: 900_000,
}, async () => {
  const { api, url } = tidegate;
  const bin = await pythonTools(join(import.meta.dirname, "requirements.txt"));
  const cwd = await mkdtemp(join(tmpdir(), "tidegate-dbt-ol-"));
  const warehouse = await createWarehouse();
  onTestFinished(async () => {
    await warehouse.drop();
    await rm(cwd, { recursive: true });
  });
  await cp(EXAMPLE, cwd, { recursive: true, filter: (path) => !LEFTOVERS.test(path) });
  await warehouse.writer.sql(await readFile(join(cwd, "sql", "sources.sql"), "utf8"));
  await api.put("/stores/shop", warehouse.store);

  const writer = new URL(warehouse.writer.url);
  const cli = async (args: string[], token: string, expectedCode: number): Promise<string> => {
    const env = {
      PATH: `${bin}${delimiter}${process.env.PATH}`,
      DO_NOT_TRACK: "1",
      DBT_PROFILES_DIR: cwd,
      PGHOST: writer.searchParams.get("host") ?? decodeURIComponent(writer.hostname),
      PGPORT: writer.searchParams.get("port") ?? (writer.port || "5432"),
      PGDATABASE: warehouse.database,
      PGUSER: writer.username,
      PGPASSWORD: writer.password,
      TIDEGATE_URL: url,
      TIDEGATE_TOKEN: token,
      OPENLINEAGE_URL: url,
      OPENLINEAGE_API_KEY: token,
    };
    const { code, stdout, output } = await runTidegate(args, { cwd, env });
    expect(code, output).toBe(expectedCode);
    return stdout;
  };
  await cli(["apply", "tidegate.yml"], ADMIN_TOKEN, 0);
  const { token } = await createPipelineToken(url, ["shop"]);

  const publish = async (key: string, ...dbtOl: string[]) => {
    const run = ["run", "shop", "--key", key, "--report", "target/run_results.json", "--json"];
    const { id } = JSON.parse(await cli([...run, "--", "dbt-ol", ...dbtOl], token, 10));
    await cli(["approve", id, "--yes"], ADMIN_TOKEN, 0);
    await expectCleanIngest(api);
    const runs = await runsOf(api, `publish=${id}`);
    expect(runs.map(({ job }) => job.name)).toContainEqual(expect.stringContaining("fct_orders"));
    return api.get<Stats>("/stats");
  };
  const first = await publish("day-1", "build");
  expect(await publish("day-2", "build")).toMatchObject({ jobs: first.jobs, datasets: first.datasets });
  // This mode names its jobs in another way, and reports each SQL statement.
  expect(await publish("day-3", "--consume-structured-logs", "build")).toMatchObject({
    datasets: first.datasets,
  });

  const nodes = await db().lineageNode.findMany();
  expect(nodes.map(({ name }) => name).filter((name) => /wap_|__dbt/.test(name))).toEqual([]);
  const table = (name: string) => `${warehouse.database}.${name}`;
  const gated = await db().pipelineTable.findFirstOrThrow({ where: { name: "fct_orders" } });
  const model = table("finance.billing.fct_orders.build.run");
  expect(await edgesOf(api, gated.datasetName, { namespace: gated.datasetNamespace })).toEqual(
    expect.arrayContaining([
      `${table("raw.orders")} > ${model}`,
      `${model} > ${table("finance.fct_orders")}`,
      `shop > ${table("finance.fct_orders")}`,
    ]),
  );
  expect(await columnEdges()).toContain(
    `${table("finance.fct_orders.amount")} > ${table("finance.daily_revenue.revenue")}`,
  );
});
