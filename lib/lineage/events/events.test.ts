import fc from "fast-check";
import { expect, test } from "vitest";
import { AppError } from "@/lib/model/common/errors";
import { toEntry } from "../log/log";
import { columnInputsOf } from "./facets";
import { splitBatch } from "./json";
import { parseEvent } from "./parse";
import { redact } from "./redact";
import { redactText } from "./secret-text";
import { timeOf } from "./values";

test.each([
  "2026-07-01T11:00:00.123",
  "2026-07-01T11:00:00.123456789Z",
  "2026-07-01T12:00:00.123+01:00[Europe/London]",
  "2026-07-01 06:00:00.123-0500",
])("%s is read as a time", (text) => {
  expect(timeOf(text)).toBe(Date.parse("2026-07-01T11:00:00.123Z"));
});

test("a misspelt field is named in a doubt", () => {
  const facets = { columnLineage: { fields: { total: { input_fields: [] } } } };
  const event = {
    job: { namespace: "n", name: "j" },
    output: [],
    inputs: [{ namespace: "n", name: "d", facets }],
  };
  expect(toEntry(JSON.stringify(event), "t").doubts).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^`output` is not a field/),
      expect.stringMatching(/`inputFields` list for `total`/),
    ]),
  );
});

test("a long description is not repeated for every input of its column", () => {
  const inputFields = Array(10_000).fill({ name: "source", field: "id" });
  const inputsWith = (transformationDescription) =>
    columnInputsOf({ fields: { id: { inputFields, transformationDescription } } });
  expect(inputsWith("copied")).toHaveLength(10_000);
  expect(inputsWith("x".repeat(1e6))).toHaveLength(15);
});

test("a batch splits into exactly its items", () => {
  const property = fc.property(fc.array(fc.jsonValue()), fc.nat(2), (items, indent) => {
    const text = JSON.stringify(items, null, indent);
    expect(splitBatch(text).map((item) => JSON.parse(item))).toEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 1 });
});

const ids = (...texts) => new Set(texts.map((text) => parseEvent(text).id)).size;

test("sharing facets changes no value, and an id depends on the value alone", () => {
  const key = fc.constantFrom("facets", "job", "run", "inputs", "__proto__", 'a":{');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 5 }, key, fc.nat(2), fc.array(tie("value"), { maxLength: 3 }), tie("object")),
    object: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
  }));
  const event = fc.dictionary(key, value, { minKeys: 1 });
  const property = fc.property(event, event, (one, other) => {
    const [text, otherText] = [JSON.stringify(one), JSON.stringify(other)];
    const respelled = JSON.stringify(one, null, 1)
      .replaceAll('"facets', '"f\\u0061cets')
      .replaceAll('"run', '"ru\\u006E');
    for (const same of [text, text, respelled]) expect(JSON.stringify(parseEvent(same).value)).toBe(text);
    expect(ids(text, respelled)).toBe(1);
    expect(ids(text, otherText)).toBe(text === otherText ? 1 : 2);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a facet that repeats is parsed once, and a change in it makes another event", () => {
  const text = (runId, column) =>
    JSON.stringify({ run: { runId }, inputs: [{ facets: { schema: { fields: [{ name: column }] } } }] });
  expect(parseEvent(text("1", "a")).value.inputs[0].facets).toBe(
    parseEvent(text("2", "a")).value.inputs[0].facets,
  );
  expect(ids(text("1", "a"), text("1", "b"))).toBe(2);
});

// Stored ids are how a repeat is known, so a later release must give the same.
test("the id of an event is fixed", () => {
  expect(parseEvent('{"job":{"name":"j","facets":{"f":{"x":NaN}}}}').id).toBe(
    "8b03bd5a-07a3-e959-0a68-ab061c5a27bd",
  );
});

test("any damage to an event is taken or refused, and is never a fault of ours", () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const facets = fc.dictionary(
    fc.constantFrom("schema", "parent", "symlinks", "nominalTime", "__proto__"),
    any,
  );
  const named = fc.oneof(any, fc.record({ name: fc.string(), namespace: any, runId: any, facets }));
  const event = fc.record({ job: named, run: named, inputs: fc.array(named), outputs: any, eventTime: any });
  const property = fc.property(event, fc.nat(3000), fc.string({ maxLength: 2 }), (value, at, damage) => {
    const text = JSON.stringify(value);
    const damaged = text.slice(0, at) + damage + text.slice(at);
    for (const read of [
      () => toEntry(text, "t"),
      () => toEntry(damaged, "t"),
      () => splitBatch(`[${damaged}]`),
    ]) {
      try {
        read();
      } catch (error) {
        expect(error).toBeInstanceOf(AppError);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  "abfss://data@account.dfs.core.windows.net/x",
  "https://host:8080/a@b",
  "s3://bucket/day=1/a:b@c",
])("%s holds no password, and is left alone", (text) => expect(redactText(text)).toBe(text));

test("a column named password is no secret", () => {
  const facet = {
    fields: { password: { inputFields: [{ namespace: "n", name: "users", field: "password" }] } },
  };
  expect(redact(facet, "columnLineage")).toEqual(facet);
});
