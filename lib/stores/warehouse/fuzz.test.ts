import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutQuoted } from "@/lib/model/common/quoted";
import { mangledRuns, mistyped } from "@/lib/testing/files";
import { StoreOutage } from "../outage";
import { StatementFailed } from "./adapter";
import { failureOf } from "./databricks/failure";
import { execute } from "./snowflake/statement";

/** A value from the data, which may read like a part of an error. */
const values = mistyped(["hush hush"], ["SQLSTATE: 42P01", "[SCHEMA_NOT_FOUND] ", "›", "does not exist"]).map(
  (text) => `hush${text}hush`,
);

function expectNoValue(failure) {
  expect(failure).toBeInstanceOf(StatementFailed);
  expect([withoutQuoted(failure.message), failure.reason]).toEqual([
    expect.not.stringContaining("hush"),
    undefined,
  ]);
}

test("no value in an error of Databricks is kept, or decides what the error means", () => {
  const failure = (displayMessage) => failureOf({ errorCode: "ERROR", response: { displayMessage } });
  const missing = "[SCHEMA_NOT_FOUND] The schema `a` cannot be found. SQLSTATE: 42704";
  expect(failure(`${missing}\n'Project [*]`)).toMatchObject({ message: missing, reason: "missing" });
  const conditions = fc.constantFrom("CAST_INVALID_INPUT", "INVALID_UTF8_STRING");
  const property = fc.property(conditions, values, (condition, value) =>
    expectNoValue(failure(`[${condition}] The value '${value}' is malformed. SQLSTATE: 22018`)),
  );
  fc.assert(property, mangledRuns(300));
});

test("a copy that an earlier call is still making on Databricks is waited for, and a name that is taken is not", () => {
  const displayMessage = "[LOCATION_ALREADY_EXISTS] Cannot name the managed table as `a`. SQLSTATE: 42710";
  const failure = (sql) => failureOf({ errorCode: "ERROR", response: { displayMessage } }, sql);
  expect(failure("CREATE TABLE IF NOT EXISTS a DEEP CLONE b")).toBeInstanceOf(StoreOutage);
  expect(failure("ALTER TABLE b RENAME TO a")).toBeInstanceOf(StatementFailed);
});

function fromSnowflake(error, { rows = [], promised = rows.length } = {}) {
  const statement = {
    getColumns: () => [{ getName: () => "N", getType: () => "fixed" }],
    getNumRows: () => promised,
    streamRows: () => rows,
  };
  const connection = { execute: ({ complete }) => complete(error, statement) };
  return execute(connection, "SELECT n FROM t", { tag: "test", timeoutMs: 1000 }).catch((failure) => failure);
}

test("no value in an error of Snowflake is kept, or decides what the error means", () => {
  const property = fc.asyncProperty(values, async (value) => {
    const message = `Numeric value '${value}' is not recognized`;
    expectNoValue(await fromSnowflake({ code: 100038, sqlState: "22018", message }));
  });
  return fc.assert(property, mangledRuns(300));
});

test("an error that the warehouse itself did not give leaves the outcome open", () => {
  const errors = fc
    .tuple(values, fc.oneof(fc.nat(), fc.constant("002003")))
    .map(([message, code]) => Object.assign(new Error(message), { code }));
  const property = fc.asyncProperty(errors, async (error) => {
    const failures = [await fromSnowflake(error), await fromSnowflake({ ...error, sqlState: "08001" })];
    for (const failure of [...failures, failureOf(error)]) expect(failure).toBeInstanceOf(StoreOutage);
  });
  return fc.assert(property, mangledRuns(100));
});

test("a result from Snowflake is whole, or is no result", () => {
  const cells = fc.array(fc.tuple(fc.option(fc.bigInt().map(String))), { maxLength: 3 });
  const property = fc.asyncProperty(cells, fc.nat(3), async (rows, promised) => {
    expect(await fromSnowflake(undefined, { rows, promised })).toEqual(
      rows.length === promised ? { columns: ["n"], rows } : expect.any(StoreOutage),
    );
  });
  return fc.assert(property, mangledRuns(100));
});
