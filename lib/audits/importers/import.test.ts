import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parsePipelineFile } from "@/lib/model/pipelines/file";
import { mangled, mangledRuns, savedForms, unlessRefused } from "@/lib/testing/files";
import { importDefinitions } from "./import";

const run = (text) => importDefinitions([{ label: "schema.yml", bytes: Buffer.from(text) }]);

test("a dbt test becomes its check, and one with an unknown argument is listed", () => {
  const { text } = run(
    `models: [{name: t, columns: [{name: a, tests: [{unique: {severity: warn}}, {not_null: {x: 1}}]}]}]`,
  );
  expect(parse(text).tables).toEqual([
    { name: "t", checks: [{ type: "unique", column: "a", severity: "warn" }] },
  ]);
  expect(text).toContain("# Not translated: t.a, not_null: no check has an equivalent of `x`.");
});

test.each([
  ["```yaml\nmodels:\n  - name: t\n```", /Markdown fence/],
  ["models:\n  - name:\u00a0t\n    columns: []", /no-break space on line 2/],
])("what pasting left in a file is named", (text, cause) => {
  expect(() => run(text)).toThrow(cause);
  expect(() => parsePipelineFile(Buffer.from(text), "f")).toThrow(cause);
});

const fromSuite = (type, kwargs) =>
  parse(run(JSON.stringify({ name: "t", expectations: [{ type, kwargs }] })).text).tables[0].checks?.[0];

test.each([
  [undefined, "coalesce({{ a }} = {{ b }}, {{ a }} IS NULL AND {{ b }} IS NULL)"],
  ["either_value_is_missing", "{{ a }} = {{ b }}"],
  ["neither", "coalesce({{ a }} = {{ b }}, false)"],
])("a pair with `ignore_row_if: %s` treats NULL as Great Expectations does", (ignore_row_if, sql) => {
  const kwargs = { column_A: "a", column_B: "b", ignore_row_if };
  expect(fromSuite("expect_column_pair_values_to_be_equal", kwargs)).toEqual({ type: "expression", sql });
});

const ONE_OR_NULL = {
  type: "or",
  conditions: [
    { type: "comparison", column: { name: "s" }, operator: "NOT_IN", parameter: ["it's", 1] },
    { type: "nullity", column: { name: "s" }, is_null: true },
  ],
};

test("a compound key repeats with a NULL in it, within its condition", () => {
  const kwargs = { column_list: ["a", "b"], row_condition: ONE_OR_NULL };
  expect(fromSuite("expect_compound_columns_to_be_unique", kwargs)).toEqual({
    type: "unique",
    columns: ["a", "b"],
    nullsEqual: true,
    where: `({{ a }} IS NOT NULL OR {{ b }} IS NOT NULL) AND (({{ s }} NOT IN ({{ 'it''s' }}, 1)) OR ({{ s }} IS NULL))`,
  });
});

const DEFINITIONS = {
  contract: `
    kind: DataContract
    apiVersion: v3.1.0
    slaProperties: [{ property: latency, value: 4, unit: h }]
    schema:
      - name: t
        quality: [{ metric: rowCount, mustBeBetween: [1, 9] }, { query: "select 1", mustBe: 1, name: one }]
        properties:
          - { name: a, physicalName: b, primaryKey: true, classification: pii, relationships: [{ to: t.a }] }
          - { name: c, required: true, logicalTypeOptions: { minimum: 1, pattern: x } }`,
  "schema file": `
    models:
      - name: t
        config: { alias: u }
        constraints: [{ type: primary_key, columns: [a] }]
        columns:
          - name: a
            tests:
              - unique
              - accepted_values: { arguments: { values: [1] }, config: { where: b, severity: warn } }
              - relationships: { to: ref('t'), field: a }
    sources: [{ name: s, tables: [{ name: v, freshness: { warn_after: { count: 1 } } }] }]`,
  manifest: `
    metadata: { project_name: p }
    nodes:
      model.p.t: { name: t, columns: { a: { name: a, constraints: [{ type: not_null }] } } }
      test.p.a: { name: a, attached_node: model.p.t, test_metadata: { name: unique, kwargs: { column_name: a } } }
      test.p.b: { name: b, raw_code: "select 1 from {{ ref('t') }}", depends_on: { nodes: [model.p.t] } }`,
  suite: `
    name: t
    expectations:
      - { type: expect_column_values_to_be_between, kwargs: { column: a, min_value: 1, mostly: 0.9 } }
      - type: expect_compound_columns_to_be_unique
        description: once
        kwargs: { column_list: [a, b], row_condition: ${JSON.stringify(ONE_OR_NULL)} }`,
};

test.each(Object.keys(DEFINITIONS))("a mangled %s gives a valid pipeline file, or a 400", (kind) => {
  expect(run(DEFINITIONS[kind]).translated).toBeGreaterThan(1);
  const holds = (bytes) => {
    const imported = unlessRefused(() => run(bytes));
    if (!imported) return;
    expect(parsePipelineFile(Buffer.from(imported.text), "imported")).toHaveLength(1);
    expect(imported.text.match(/^# Not translated/gm) ?? []).toHaveLength(imported.untranslated.length);
  };
  fc.assert(fc.property(mangled(parse(DEFINITIONS[kind])), holds), mangledRuns(200));
});

const corpus = process.env.TIDEGATE_CORPUS;
test.skipIf(!corpus)(
  "every definition in the corpus imports, with each of its tests accounted for, however it is saved",
  () => {
    const count = (value) =>
      Object.entries(typeof value === "object" ? (value ?? {}) : {}).reduce((sum, [key, inner]) => {
        const isList = /^(tests|data_tests|constraints|unit_tests|expectations|quality|slaProperties)$/.test(
          key,
        );
        return sum + (isList ? [inner ?? []].flat().length : count(inner));
      }, 0);
    const files = ["odcs", "dbt/schema-yml", "gx/suites"].flatMap((folder) =>
      readdirSync(`${corpus}/${folder}`).map((name) => `${corpus}/${folder}/${name}`),
    );
    const manifests = readdirSync(`${corpus}/dbt`).map((name) => `${corpus}/dbt/${name}/manifest.json`);
    for (const label of [...files, ...manifests.filter((file) => existsSync(file))]) {
      const bytes = readFileSync(label);
      const content = label.endsWith("json") ? JSON.parse(String(bytes)) : parse(String(bytes));
      const load = () => importDefinitions([{ label, bytes }]);
      if (content.kind && !content.schema?.length && !content.slaProperties) {
        expect(load, label).toThrow(/nothing to import/);
        continue;
      }
      const { translated, untranslated, text } = load();
      for (const [form, saved] of savedForms(String(bytes))) {
        expect(importDefinitions([{ label, bytes: saved }]).text, `${label}, ${form}`).toBe(text);
      }
      const given = content.nodes
        ? Object.keys(content.nodes).filter((id) => id.startsWith("test.")).length
        : count(content);
      // These also hold rules that stand in no list, such as `required` and a source's freshness.
      if (content.kind || content.nodes || content.sources || String(bytes).includes("enforced: true")) {
        expect(translated + untranslated.length, label).toBeGreaterThanOrEqual(given);
      } else expect(translated + untranslated.length, label).toBe(given);
    }
  },
  120_000,
);
