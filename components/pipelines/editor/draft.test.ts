import { expect, test } from "vitest";
import { parse } from "yaml";
import { addToTable, readBasics, readTable, writeBasics } from "./draft";

const notNull = { type: "not_null", column: "a, b" };

test("the fields change their own keys, and keep names as text", () => {
  const text = writeBasics("name: x\napproval: auto # trusted\n", { store: "007", target: "true" });
  expect(text).toBe('name: x\nstore: "007"\ntarget: "true"\napproval: auto # trusted\n');
  expect(readBasics(writeBasics(text, { store: "", target: "" }))).toEqual({
    name: "x",
    store: "",
    target: "",
  });
  expect(parse(writeBasics("", { name: "1" }))).toEqual({ name: "1" });
});

test("suggestions join what a table has, and leave its key and comments alone", () => {
  const first = addToTable("name: x\ntables: []\n", { table: "t", key: ["id"], checks: [notNull] });
  const unique = { type: "unique", column: "u" };
  const second = addToTable(`# why\n${first}`, { table: "t", key: ["other"], checks: [unique] });
  expect(second).toContain("# why");
  expect(parse(second).tables).toEqual([{ name: "t", key: ["id"], checks: [notNull, unique] }]);
  expect([notNull, unique].map((check) => readTable(first, "t")?.has(check))).toEqual([true, false]);
});

test("a table keeps the checks that it has through an alias", () => {
  const text = "tables:\n- { name: a, checks: &shared [{ type: sql }] }\n- { name: b, checks: *shared }\n";
  expect(parse(addToTable(text, { table: "b", checks: [notNull] })).tables).toEqual([
    { name: "a", checks: [{ type: "sql" }] },
    { name: "b", checks: [{ type: "sql" }, notNull] },
  ]);
});

test("text that is not valid YAML is never rewritten", () => {
  const broken = "name: [x\n";
  expect(readBasics(broken)).toBeNull();
  expect(addToTable(broken, { table: "t", checks: [] })).toBe(broken);
  expect(writeBasics(broken, { name: "y" })).toBe(broken);
});
