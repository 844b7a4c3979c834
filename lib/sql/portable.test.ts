import { expect, test } from "vitest";
import { standard } from "./dialect";
import { inDialect, portableName, portableText } from "./portable";

const marking = { ...standard, identifier: (name) => `[${name}]`, text: (value) => `<${value}>` };

test.each(["a", "Mixed", 'the "odd" }} one', "it's", "a as text", "-- $$"])(
  "the name %s arrives whole",
  (name) => expect(inDialect(marking, `t.${portableName(name)} > 0`)).toBe(`t.[${name}] > 0`),
);

test("a constant is escaped by the engine's rules, and a cast takes its names for types", () => {
  const sql = `${portableName("a", "text")} IN (${["x", "it's", "a\\"].map(portableText)}, {{b}})`;
  expect(inDialect(marking, sql)).toBe("CAST([a] AS varchar) IN ('x',<it's>,<a\\>, [b])");
});

test.each([
  "body NOT LIKE '%{{ name }}%'",
  "grid = '{{1,2},{3,4}}' AND note <> 'it''s {{ a }}'",
  "body <> E'it\\'s {{ a }}'",
  "body <> $q$ ' {{ a }} $q$",
  '"{{ a }}" > 0',
  "a > 0 -- {{ a }}\n/* {{ a }} */",
])("braces that are only text stay as they are: %s", (sql) =>
  expect(inDialect(marking, `${sql} AND {{ z }}`)).toBe(`${sql} AND [z]`),
);
