import { expect, test } from "vitest";
import { holdsEveryValue } from "@/lib/sql/value-types";
import { widens } from "@/lib/stores/postgres/types";
import { valueType } from "./lake/engines/types";

const lakeWidens = (from, to) => holdsEveryValue(valueType(to), valueType(from));

const POSTGRES = {
  widens,
  wider: [
    ["smallint", "integer"],
    ["integer", "bigint"],
    ["integer", "numeric(10,0)"],
    ["integer", "double precision"],
    ["smallint", "real"],
    ["bigint", "numeric"],
    ["real", "double precision"],
    ["numeric(10,2)", "numeric(12,4)"],
    ["numeric(10,2)", "numeric"],
    ["character varying(10)", "character varying(20)"],
    ['character varying(10) COLLATE "C"', 'text COLLATE "C"'],
    ["character(2)", "text"],
    ["date", "timestamp without time zone"],
    ["timestamp(3) with time zone", "timestamp with time zone"],
    ["integer[]", "bigint[]"],
  ],
  unrelated: [
    ["bigint", "double precision"],
    ["integer", "real"],
    ["integer", "numeric(10,2)"],
    ["numeric(10,2)", "numeric(10,4)"],
    ["numeric(10,2)", "double precision"],
    ["numeric(5,0)", "integer"],
    ["integer", "text"],
    ["text", 'text COLLATE "C"'],
    ["timestamp without time zone", "timestamp with time zone"],
    ["json", "jsonb"],
    ["sales.mood", "sales.colour"],
  ],
};

const LAKE = {
  widens: lakeWidens,
  wider: [
    ["integer", "bigint"],
    ["uinteger", "bigint"],
    ["float", "double"],
    ["decimal(10,2)", "decimal(20,2)"],
    ["decimal(9,0)", "integer"],
    ["timestamp_ms", "timestamp"],
    ["map(varchar, integer[])", "map(varchar, bigint[])"],
    ['struct("a,("" b" decimal(4,2))', 'struct("a,("" b" decimal(5,2), "c" date)'],
  ],
  unrelated: [
    ["bigint", "double"],
    ["uinteger", "integer"],
    ["timestamp", "timestamp_ns"],
    ['struct("a" integer)', 'struct("b" integer)'],
  ],
};

test.each(Object.entries({ Postgres: POSTGRES, "a lake": LAKE }))(
  "in %s, a type is wider only if it holds every value of another",
  (_, { widens, wider, unrelated }) => {
    expect(wider.filter(([from, to]) => !widens(from, to) || widens(to, from))).toEqual([]);
    expect(unrelated.filter(([from, to]) => widens(from, to) || widens(to, from))).toEqual([]);
  },
);
