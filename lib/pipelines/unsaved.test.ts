import { expect, test } from "vitest";
import { Definition } from "@/lib/model/pipelines/definition";
import { keepMasking, newReach } from "./unsaved";

const SQL = { type: "sql", query: "select 1 from a where x < 0" };
const OUTSIDE = { type: "reconcile", to: "raw.ledger", column: "x" };

const define = ({ checks = [], table = {}, ...rest } = {}) =>
  Definition.parse({
    name: "p",
    tables: [{ name: "a", checks: [SQL, OUTSIDE, ...checks], ...table }, { name: "b" }],
    ...rest,
  });

test.each([
  ["an owner and a policy", { owner: "finance", approval: "auto", schemaChanges: "any" }],
  ["a key", { table: { key: ["id"] } }],
  ["fewer checks", { table: { checks: [] } }],
  ["a check with no SQL", { checks: [{ type: "range", column: "x", min: 0 }] }],
  ["saved SQL, as a warning", { checks: [{ ...SQL, severity: "warn" }] }],
  [
    "a relationship inside the pipeline",
    { checks: [{ type: "relationships", column: "x", to: "b", field: "id" }] },
  ],
])("a definition with %s reads nothing new", (_, changes) => {
  expect(newReach(define(), define(changes))).toBeUndefined();
});

test.each([
  ["a new query", { checks: [{ type: "sql", query: "select * from hr.pay" }] }, "new SQL"],
  ["an expression", { checks: [{ type: "expression", sql: "x > 0" }] }, "new SQL"],
  ["a filter", { checks: [{ type: "not_null", column: "x", where: "y" }] }, "new SQL"],
  ["a filter on an own table", { checks: [{ type: "reconcile", to: "b", toWhere: "y" }] }, "new SQL"],
  ["another table", { checks: [{ ...OUTSIDE, to: "hr.pay" }] }, "reads outside"],
  ["another column of a known table", { checks: [{ ...OUTSIDE, column: "salary" }] }, "reads outside"],
  ["a copy of the live table", { table: { start: "copy" } }, "`start`"],
  ["a new table", { table: { name: "pay" } }, "adds the table `pay`"],
  ["a table less", { tables: [{ name: "b" }] }, "drops the table `a`"],
  ["unlisted tables", { otherTables: "publish" }, "`otherTables`"],
  ["more time", { checkTimeout: "9d" }, "`checkTimeout`"],
])("a definition with %s needs an admin", (_, changes, reason) => {
  expect(newReach(define(), define(changes))).toContain(reason);
});

test("what either definition hides stays hidden", () => {
  const saved = define({ samples: false, table: { sensitive: ["email"] } });
  const kept = keepMasking(saved, define({ table: { sensitive: ["phone"] } }));
  expect(kept).toMatchObject({ samples: false, tables: [{ sensitive: ["email", "phone"] }, { name: "b" }] });
});
