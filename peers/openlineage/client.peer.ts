import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { edgesOf } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";
import { expectCleanIngest, openLineageEnv, runsOf } from "../support/openlineage";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";

const RUNS = 60;
const tidegate = withTidegate();
let python: string;
beforeAll(async () => {
  python = join(await pythonTools(join(import.meta.dirname, "requirements.txt")), "python");
});

test.each([
  ["plain", undefined],
  ["gzip", { type: "http", compression: "gzip" }],
  ["async", { type: "async_http" }],
])("the Python client's %s transport delivers run, job and dataset events", async (name, transport) => {
  const simple = await openLineageEnv(tidegate, name);
  const auth = { type: "api_key", apiKey: simple.OPENLINEAGE_API_KEY };
  const env = transport
    ? { OPENLINEAGE__TRANSPORT: JSON.stringify({ ...transport, url: tidegate.url, auth }) }
    : simple;
  const script = join(import.meta.dirname, "emit.py");
  const { code, output } = await runProgram(python, [script, name, String(RUNS)], { env });
  expect(code, output).toBe(0);

  const { api } = tidegate;
  await expectCleanIngest(api);
  expect(await edgesOf(api, `${name}.totals`)).toEqual(
    [`${name}.注文 > ${name}`, `${name} > ${name}.totals`, `${name}.totals > ${name}.report`].sort(),
  );
  const runs = await runsOf(api, `namespace=python&job=${name}`);
  expect(runs.map(({ state }) => state)).toEqual(Array(RUNS).fill("completed"));
  expect(await api.get(`/graph/node?type=dataset&namespace=warehouse&name=${name}.totals`)).toMatchObject({
    description: "Totals by day",
  });
});
