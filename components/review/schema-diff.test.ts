import { expect, test } from "vitest";
import { diffColumns, summarizeColumns } from "./schema-diff";

const columns = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));

test("added, retyped and dropped columns are told apart", () => {
  const diff = diffColumns(
    columns({ id: "integer", price: "integer", note: "text" }),
    columns({ id: "integer", price: "numeric", Note: "text" }),
  );
  expect(diff).toEqual([
    { name: "id", change: null, before: "integer", after: "integer" },
    { name: "price", change: "retyped", before: "integer", after: "numeric" },
    { name: "Note", change: "added", before: null, after: "text" },
    { name: "note", change: "dropped", before: "text", after: null },
  ]);
  expect(summarizeColumns(diff)).toBe("1 column added, 1 dropped, 1 retyped");
});

test("a first publish changes no column", () => {
  expect(summarizeColumns(diffColumns(null, columns({ id: "integer" })))).toBeNull();
});
