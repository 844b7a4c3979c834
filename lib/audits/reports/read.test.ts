import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { countStatuses } from "@/lib/model/audits/results";
import { AppError } from "@/lib/model/common/errors";
import { storable } from "@/lib/model/common/text";
import { readReport } from "./read";

const send = (body) => readReport(new Request("http://localhost/", { method: "POST", body }));
function form(...files) {
  const data = new FormData();
  for (const [at, file] of files.entries()) data.append(`file${at}`, new Blob([file]), "any.json");
  return data;
}
const runResults = (results, which = "build") =>
  JSON.stringify({
    metadata: {
      dbt_schema_version: "https://schemas.getdbt.com/dbt/run-results/v6.json",
      generated_at: "2026-03-27T09:00:00Z",
    },
    args: { which },
    results,
  });
const read = async (results, which) => (await send(runResults(results, which))).results;

const NOT_NULL = "test.shop.not_null_orders_billing_id.0123456789";
const failed = {
  unique_id: NOT_NULL,
  status: "fail",
  failures: "12",
  timing: [{ completed_at: "2026-03-27T08:00:00" }, { completed_at: "2026-03-27T08:00:05.123456789Z" }],
};

test("without a manifest a test has a readable name, its count and the time that it ran", async () => {
  expect(await read([failed])).toMatchObject([
    {
      name: "not_null_orders_billing_id",
      type: "not_null",
      table: null,
      status: "fail",
      failedRows: 12,
      blocking: true,
      at: new Date("2026-03-27T08:00:05.123Z"),
    },
  ]);
});

test.each([
  ["attached_node", { attached_node: "model.shop.orders" }],
  ["its Jinja", { test_metadata: { kwargs: { model: "{{ get_where_subquery(ref('orders')) }}" } } }],
])("a test with two parents is tied to its table by %s", async (_, link) => {
  const depends_on = { nodes: ["model.shop.customers", "model.shop.orders"] };
  const nodes = {
    [NOT_NULL]: { column_name: "billing_id", depends_on, ...link },
    "model.shop.orders": { name: "orders", alias: "fct_orders" },
  };
  const { results } = await send(form(JSON.stringify({ nodes }), runResults([failed])));
  expect(results).toMatchObject([{ table: "fct_orders", column: "billing_id" }]);
});

test.each([
  ["fail", "fail"],
  ["warn", "warn"],
  ["skipped", "skipped"],
  ["reused", "pass"],
  ["no-op", "skipped"],
  ["success", "error"],
  ["brand-new", "error"],
])("a test with the status %s and no failing rows is %s", async (status, expected) => {
  expect(await read([{ unique_id: NOT_NULL, status, failures: 0 }])).toMatchObject([{ status: expected }]);
});

test("a model or hook that failed or was skipped blocks, and is not counted", async () => {
  const results = await read([
    { unique_id: "model.shop.a", status: "success" },
    { unique_id: "model.shop.b", status: "partial success" },
    { unique_id: "model.shop.c", status: "skipped" },
    { unique_id: "operation.shop.shop-on-run-end-0", status: "error", message: "\u001b[31mno\u001b[0m" },
    { unique_id: "exposure.shop.board", status: "no-op" },
  ]);
  expect(results).toMatchObject([
    { name: "model b", table: "b", status: "error", counted: false, blocking: true },
    { name: "model c", status: "skipped", counted: false, at: new Date("2026-03-27T09:00:00Z") },
    { name: "hook shop-on-run-end-0", table: null, message: "no", counted: false },
  ]);
});

test("tests that share a name are both kept, under the same names in any order", async () => {
  const twin = { unique_id: NOT_NULL.replace("0123", "ffff"), status: "pass" };
  const results = await read([twin, failed]);
  expect(results.map(({ name }) => name)).toEqual([
    "not_null_orders_billing_id",
    "not_null_orders_billing_id (2)",
  ]);
  expect(await read([failed, twin])).toEqual(results);
});

test("a file gives the same report however it was saved", async () => {
  const clean = runResults([failed]);
  const windows = `\uFEFF${JSON.stringify(JSON.parse(clean), null, 2).replaceAll("\n", "\r\n")}`;
  const utf16 = Buffer.from(windows, "utf16le");
  for (const body of [windows, utf16, Buffer.from(utf16).swap16(), form(utf16)]) {
    expect(await send(body)).toEqual(await send(clean));
  }
});

test.each([
  ["docs generate", runResults([{ unique_id: NOT_NULL, status: "success" }], "generate"), /never ran/],
  ["models alone", runResults([{ unique_id: "model.shop.a", status: "success" }], "run"), /ran no test/],
  ["a manifest alone", '{"nodes": {}}', /not a result file.*run_results\.json/],
  ["a cut file", '{"results": [', /JSON.*line 1/],
  ["two result files", form(runResults([failed]), runResults([failed])), /one result file a request/],
])("%s is refused with the reason", async (_, body, reason) => {
  await expect(send(body)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(reason) });
});

test("any results give a 400 or storable, distinct checks, of which only a pass passes", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("a", "a (2)", "\0", "\ud800"));
  const entry = fc.record({
    unique_id: fc
      .tuple(fc.constantFrom("test.p.", "unit_test.p.", "model.p.", ""), text)
      .map((id) => id.join("")),
    status: fc.oneof(fc.constantFrom("pass", "fail", "success", "skipped"), fc.jsonValue()),
    message: fc.oneof(text, fc.jsonValue()),
    failures: fc.jsonValue(),
    timing: fc.jsonValue(),
  });
  const holds = async (entries) => {
    const results = await read(entries).catch((error) => {
      if (error instanceof AppError && error.status === 400) return [];
      throw error;
    });
    const tests = entries.filter(({ unique_id }) => /^(unit_)?test\./.test(unique_id));
    expect(results.filter(({ counted }) => counted !== false)).toHaveLength(tests.length);
    expect(countStatuses(results).pass).toBe(tests.filter(({ status }) => status === "pass").length);
    expect(new Set(results.map(({ table, name }) => JSON.stringify([table, name]))).size).toBe(
      results.length,
    );
    for (const value of results.flatMap(Object.values)) {
      if (typeof value === "string") expect(storable(value)).toBe(value);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(entry), holds), { seed: 1, numRuns: 200 });
});

const corpus = process.env.TIDEGATE_CORPUS;
describe.skipIf(!corpus)("the corpus", () => {
  test("every run_results.json gives its known counts, with and without its manifest", async () => {
    const known = Object.entries(JSON.parse(readFileSync(join(corpus, "expected.json"), "utf8")).dbt);
    expect(known.length).toBeGreaterThan(0);
    for (const [path, { tests, unit_tests, other }] of known) {
      const file = readFileSync(join(corpus, path));
      const manifest = join(corpus, dirname(path), "manifest.json");
      const count = (status) => (tests[status] ?? 0) + (unit_tests[status] ?? 0);
      const unbuilt = (other["model:error"] ?? 0) + (other["model:skipped"] ?? 0);
      for (const body of existsSync(manifest) ? [file, form(file, readFileSync(manifest))] : [file]) {
        if (count("pass") + count("fail") + unbuilt === 0) {
          await expect(send(body), path).rejects.toThrow(/holds no audit/);
          continue;
        }
        const { results } = await send(body);
        const checks = results.filter(({ counted }) => counted !== false);
        expect(countStatuses(checks), path).toMatchObject({
          pass: count("pass"),
          fail: count("fail"),
          error: 0,
        });
        expect(results.length - checks.length, path).toBe(unbuilt);
        const untied = checks.filter(({ table, type }) => !table && type !== "dbt_test");
        if (body !== file) expect(untied, path).toEqual([]);
      }
    }
  });
});
