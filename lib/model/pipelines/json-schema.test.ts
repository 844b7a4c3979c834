import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { Definition } from "./definition";
import { pipelineJsonSchema } from "./json-schema";

const kept = JSON.parse(readFileSync("public/pipeline.schema.json", "utf8"));
const passes = new Ajv({ strict: true, allowUnionTypes: true, validateFormats: false }).compile(kept);

test("the served schema is current", () => {
  expect(kept, "Run: node scripts/tidegate.mjs schema > public/pipeline.schema.json").toEqual(
    pipelineJsonSchema(),
  );
});

test("every key has a description", () => {
  const keysOf = (node) =>
    typeof node === "object" && node !== null
      ? [...Object.entries(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)]
      : [];
  expect(keysOf(kept).length).toBeGreaterThan(100);
  expect(keysOf(kept).flatMap(([key, { description }]) => (description ? [] : key))).toEqual([]);
});

const examples = readdirSync("examples", { recursive: true, encoding: "utf8" })
  .filter((file) => /(^|\/)(tidegate|pipelines\/[^/]+)\.ya?ml$/.test(file) && !/(^|\/)\./.test(file))
  .map((file) => `examples/${file}`);

test("the examples are found", () => expect(examples.length).toBeGreaterThanOrEqual(7));

test.each(examples)("%s passes", (file) => {
  for (const document of parseAllDocuments(readFileSync(file, "utf8"), { merge: true })) {
    expect(passes(document.toJS()), JSON.stringify(passes.errors)).toBe(true);
  }
});

const checking = (check) => `{ name: p, tables: [{ name: t, checks: [${check}] }] }`;

test.each([
  "{ owner: finance }",
  "{ name: my pipeline }",
  "{ name: p, ownr: finance }",
  "{ name: p, approval: automatic }",
  "{ name: p, freshness: a day }",
  "{ name: p, tier: 1.5 }",
  "{ name: p, watermarks: { last: datetime } }",
  "{ name: p, retention: { versions: 0 } }",
  "{ name: p, tables: [{ name: t, key: id }] }",
  checking("{ type: notnull, column: id }"),
  checking("{ type: not_null }"),
  checking("{ type: not_null, column: id, values: [a] }"),
  checking("{ type: range, column: id, min: 0, tolerance: 5 }"),
])("%s fails, as it does in Tidegate", (text) => {
  expect(passes(parse(text))).toBe(false);
  expect(Definition.safeParse(parse(text)).success).toBe(false);
});
