import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { GraphView, NodeView } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import { withTidegate } from "@/lib/testing/tidegate";
import { columnEdges, expectCleanIngest, openLineageEnv, runsOf } from "../support/openlineage";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";

const LISTENER = "io.openlineage:openlineage-spark_2.12:1.53.0";
const tidegate = withTidegate();

test("Spark's listener gives tables, columns, row counts and a failure", { timeout: 900_000 }, async () => {
  const bin = await pythonTools(join(import.meta.dirname, "requirements.txt"));
  const cwd = await mkdtemp(join(tmpdir(), "tidegate-spark-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  const copy = ["--batch-mode", "dependency:copy", `-Dartifact=${LISTENER}`, `-DoutputDirectory=${cwd}`];
  const fetched = await runProgram("mvn", copy, { cwd });
  expect(fetched.code, fetched.output).toBe(0);
  const { OPENLINEAGE_URL, OPENLINEAGE_API_KEY } = await openLineageEnv(tidegate, "spark");
  const settings = [
    "spark.extraListeners=io.openlineage.spark.agent.OpenLineageSparkListener",
    "spark.openlineage.transport.type=http",
    `spark.openlineage.transport.url=${OPENLINEAGE_URL}`,
    "spark.openlineage.transport.auth.type=api_key",
    `spark.openlineage.transport.auth.apiKey=${OPENLINEAGE_API_KEY}`,
    "spark.driver.host=127.0.0.1",
    "spark.ui.enabled=false",
    "spark.sql.shuffle.partitions=1",
  ].flatMap((setting) => ["--conf", setting]);
  const { code, output } = await runProgram(
    "spark-submit",
    ["--master", "local[1]", "--jars", join(cwd, "*.jar"), ...settings, join(import.meta.dirname, "job.py")],
    { cwd, env: { PATH: `${bin}${delimiter}${process.env.PATH}`, SPARK_LOCAL_IP: "127.0.0.1" } },
  );
  expect(code, output).toBe(0);

  const { api } = tidegate;
  await expectCleanIngest(api);
  // Spark names a table by its folder, and gives the catalog's name as a symlink.
  const folder = join(cwd, "spark-warehouse", "revenue");
  const search = new URLSearchParams({ type: "dataset", namespace: "file", name: folder });
  const node = await api.get<NodeView>(`/graph/node?${search}`);
  expect.soft(node.aliases.concat(node).map(({ name }) => name)).toContain("default.revenue");
  expect.soft(node.columns.map(({ name }) => name)).toEqual(["region", "revenue"]);
  const { nodes } = await api.get<GraphView>(`/graph?${search}&direction=upstream&depth=9`);
  expect
    .soft(nodes.filter(({ type }) => type === "dataset").map(({ name }) => name))
    .toEqual([expect.stringMatching(/revenue$/), expect.stringMatching(/orders$/), join(cwd, "orders.csv")]);
  expect
    .soft(await columnEdges())
    .toContainEqual(expect.stringMatching(/orders\.amount > .*revenue\.revenue$/));
  expect
    .soft(await db().lineageRunDataset.count({ where: { role: "output", rowCount: 2 } }))
    .toBeGreaterThan(0);

  const runs = await runsOf(api);
  const application = runs.find(({ job }) => job.name === "revenue");
  expect.soft(runs.filter(({ parentId }) => parentId !== application?.id)).toEqual([application]);
  expect.soft(runs.filter(({ state }) => state === "running")).toEqual([]);
  expect.soft(runs.filter(({ state }) => state === "failed")).not.toEqual([]);
});
