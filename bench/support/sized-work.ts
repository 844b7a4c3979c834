import assert from "node:assert/strict";
import { stringify } from "yaml";
import type { ReportReceipt } from "@/lib/model/audits/results";
import type { Page } from "@/lib/model/common/paging";
import type { GraphView, Stats } from "@/lib/model/lineage/nodes";
import type { DraftPreview } from "@/lib/model/pipelines/editing";
import { newId } from "@/lib/platform/ids";
import { dataset, runEvent } from "@/lib/testing/lineage-events";
import { formOf, listOf } from "@/lib/testing/oversize";
import type { TidegateProcess } from "@/lib/testing/process";
import { projected } from "./servers";

/** `prepare` makes an input of this size that is new to the server, and gives the work that is timed and checked. */
export type SizedWork = {
  work: string;
  usual: number;
  unit: string;
  prepare(tidegate: TidegateProcess, size: number): Promise<() => Promise<void>>;
};

async function storing(tidegate: TidegateProcess, events: object[]): Promise<() => Promise<void>> {
  const before = await tidegate.api.get<Stats>("/stats");
  const [path, body] = events.length > 1 ? ["/lineage/batch", events] : ["/lineage", events[0]];
  const text = JSON.stringify(body);
  return async () => {
    await tidegate.api.post(path, text);
    await projected(tidegate);
    const { runs, setAsideEvents } = await tidegate.api.get<Stats>("/stats");
    assert.deepEqual([runs, setAsideEvents], [before.runs + events.length, 0]);
  };
}

const reporting =
  ({ api }: TidegateProcess, body: unknown, passes: number) =>
  async () => {
    const { counts } = await api.post<ReportReceipt>("/pipelines/limits/audits", body);
    assert.equal(counts.pass, passes);
  };

function dbtFiles(tests: number): FormData {
  const ids = listOf(tests, (at) => `test.shop.not_null_${at}.0123456789`);
  const nodes = ids.map((id, at) => [
    id,
    {
      name: `not_null_${at}`,
      attached_node: `model.shop.table_${Math.floor(at / 10)}`,
      raw_code: "select 1 ".repeat(300),
    },
  ]);
  const results = ids.map((unique_id) => ({ unique_id, status: "pass", failures: 0 }));
  return formOf(
    JSON.stringify({ metadata: { invocation_id: newId() }, results }),
    JSON.stringify({ nodes: Object.fromEntries(nodes) }),
  );
}

const gxFile = (expectations: number): string =>
  JSON.stringify({
    meta: { run_id: newId(), batch_spec: { table_name: "orders" } },
    results: listOf(expectations, (at) => ({
      success: true,
      expectation_config: { type: "expect_column_values_to_not_be_null", kwargs: { column: `column_${at}` } },
      result: { element_count: 1000, unexpected_count: 0 },
    })),
  });

/** A job that writes `size` datasets, which is sent once for each size. */
async function fanOut(tidegate: TidegateProcess, size: number): Promise<string> {
  const outputs = listOf(size, (at) => `table_${size}_${at}`);
  await tidegate.api.post("/lineage", runEvent(`fan_${size}`, [], outputs, { run: { runId: "only" } }));
  await projected(tidegate);
  return `type=job&namespace=jobs&name=fan_${size}&direction=downstream`;
}

export const SIZED_WORK: SizedWork[] = [
  {
    work: "an event",
    usual: 500,
    unit: "columns with lineage",
    prepare(tidegate, size) {
      const names = listOf(size, (at) => `column_${at}`);
      const inputsOf = (field: string) => ({ inputFields: [{ namespace: "warehouse", name: "raw", field }] });
      const facets = {
        schema: { fields: names.map((name) => ({ name, type: "text" })) },
        columnLineage: { fields: Object.fromEntries(names.map((name) => [name, inputsOf(name)])) },
      };
      return storing(tidegate, [runEvent(newId(), ["raw"], [dataset(newId(), facets)])]);
    },
  },
  {
    work: "a batch",
    usual: 500,
    unit: "events",
    prepare: (tidegate, size) =>
      storing(
        tidegate,
        listOf(size, (at) => runEvent(`job_${at}`, [`table_${at}`], [`table_${at + 1}`])),
      ),
  },
  {
    work: "dbt's results with their manifest",
    usual: 500,
    unit: "tests",
    prepare: async (tidegate, size) => reporting(tidegate, dbtFiles(size), size),
  },
  {
    work: "a GX result file",
    usual: 300,
    unit: "expectations",
    prepare: async (tidegate, size) => reporting(tidegate, gxFile(size), size),
  },
  {
    work: "a pipeline file",
    usual: 50,
    unit: "tables",
    async prepare({ api }, size) {
      const checks = () => listOf(10, (at) => ({ type: "not_null", column: `column_${at}` }));
      const yaml = stringify({
        name: "new",
        tables: listOf(size, (at) => ({ name: `t${at}`, checks: checks() })),
      });
      return async () => {
        const { change } = await api.post<DraftPreview>("/definitions/preview", { yaml });
        assert.equal(change?.definition.tables.length, size);
      };
    },
  },
  {
    work: "a graph",
    usual: 450,
    unit: "datasets",
    async prepare(tidegate, size) {
      const query = await fanOut(tidegate, size);
      return async () =>
        assert.equal((await tidegate.api.get<GraphView>(`/graph?${query}`)).edges.length, size);
    },
  },
  {
    work: "a page",
    usual: 50,
    unit: "rows",
    async prepare(tidegate, size) {
      const path = `/graph/neighbours?${await fanOut(tidegate, 500)}&limit=${size}`;
      return async () => assert.equal((await tidegate.api.get<Page<unknown>>(path)).items.length, size);
    },
  },
];
