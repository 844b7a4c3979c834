import { beforeEach, expect, test } from "vitest";
import { dataset, runEvent, send } from "@/lib/testing/lineage";
import { clearLineage } from "@/lib/testing/lineage-tables";
import { withTidegate } from "@/lib/testing/tidegate";
import { columnImpact } from "./columns";

const tidegate = withTidegate();
beforeEach(clearLineage);
const given = (...events) => send(tidegate.api, ...events);
const get = (path, query = {}) => tidegate.api.get(`${path}?${new URLSearchParams(query)}`);
const on = (day) => ({ eventTime: `2026-${day}T00:00:00Z` });
const named = (name) => ({ namespace: "warehouse", name });

const input = (text) => ({
  ...named(text.split(":")[0]),
  field: text.split(":")[1],
  transformations: [{ type: "DIRECT", subtype: "IDENTITY" }],
});
/** `fields` maps each column to its `dataset:column` input. */
const derived = (name, fields, filters = [], facets = {}) =>
  dataset(name, {
    ...facets,
    columnLineage: {
      fields: Object.fromEntries(
        Object.entries(fields).map(([to, from]) => [to, { inputFields: [input(from)] }]),
      ),
      dataset: filters.map(input),
    },
  });
const label = ({ dataset, column }) => `${dataset.name}:${column ?? "*"}`;

async function traced(name, column, direction) {
  const { steps } = await get("/graph/columns", { ...named(name), column, direction });
  return steps.map(
    (step) => `${step.distance} ${label(step.from)} > ${label(step.to)} ${step.jobs.map((job) => job.name)}`,
  );
}

test("a column is traced both ways through an alias, another letter case, a filter and a cycle", async () => {
  const symlinks = { identifiers: [named("b_path")] };
  await given(
    runEvent("j", ["a"], [derived("b", { y: "a:x", other: "a:z" }, [], { symlinks })]),
    runEvent("k", ["b_path"], [derived("c", { total: "b_path:Y" }, ["b_path:other"])]),
    runEvent("loop", ["c"], [derived("a", { x: "c:total" })]),
  );
  expect(await traced("a", "x", "downstream")).toEqual([
    "1 a:x > b:y j",
    "2 b:Y > c:total k",
    "3 c:total > a:x loop",
  ]);
  expect(await traced("b_path", "other", "downstream")).toContain("2 c:total > a:x loop");
  expect((await traced("c", "total", "upstream")).slice(0, 2)).toEqual([
    "1 b:Y > c:total k",
    "1 b:other > c:* k",
  ]);

  const query = { ...named("a"), column: "x", direction: "downstream" };
  expect(await get("/graph/columns", { ...query, limit: 1 })).toMatchObject({
    truncated: true,
    steps: [{ transformations: [{ type: "DIRECT", subtype: "IDENTITY", masking: false }] }],
  });
  expect((await get("/graph/columns", { ...query, limit: 3 })).truncated).toBe(false);
});

test("a job's new column lineage replaces its old, but not that of a second writer", async () => {
  await given(
    runEvent("j", ["a"], [derived("b", { y: "a:old" })], on("03-01")),
    runEvent("j", ["a"], [derived("b", { y: "a:new" })], on("03-02")),
    runEvent("one", ["a"], [derived("shared", { y: "a:one" })], on("03-01")),
    runEvent("two", ["a"], [derived("shared", { y: "a:two" })], on("03-02")),
  );
  expect(await traced("b", "y", "upstream")).toEqual(["1 a:new > b:y j"]);
  expect(await traced("shared", "y", "upstream")).toHaveLength(2);
});

test("a column's impact has the jobs that use it, and those that do not say which columns they use", async () => {
  await given(
    runEvent("uses", ["a"], [derived("b", { y: "a:x" })]),
    runEvent("spares", ["a"], [derived("spared", { y: "a:z" })]),
    runEvent("opaque", ["b"], ["c"]),
    runEvent("further", ["c"], ["d"]),
  );
  const { columns, jobs } = await columnImpact(named("a"), ["x"]);
  expect(columns.map(label)).toEqual(["b:y"]);
  expect(jobs.map((job) => `${job.name} ${job.distance} ${job.traced}`)).toEqual([
    "uses 1 true",
    "opaque 2 false",
  ]);
  expect(await columnImpact(named("c"), ["any"])).toMatchObject({
    columns: [],
    jobs: [{ name: "further", traced: false }],
  });
  expect((await columnImpact(named("unknown"), ["x"])).jobs).toEqual([]);
});
