import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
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

const corpus = process.env.TIDEGATE_CORPUS;
test.skipIf(!corpus)(
  "every definition in the corpus imports, with each of its tests accounted for",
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
      const { translated, untranslated } = load();
      const given = content.nodes
        ? Object.keys(content.nodes).filter((id) => id.startsWith("test.")).length
        : count(content);
      // These also hold rules that stand in no list, such as `required` and a source's freshness.
      if (content.kind || content.nodes || content.sources) {
        expect(translated + untranslated.length, label).toBeGreaterThanOrEqual(given);
      } else expect(translated + untranslated.length, label).toBe(given);
    }
  },
  120_000,
);
