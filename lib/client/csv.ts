import { isPlainObject } from "es-toolkit";
import { type Cell, toCsv } from "@/lib/model/common/csv";

export type { Cell };
export type Grid = { header: readonly string[]; rows: readonly (readonly Cell[])[] };

function toCell(value: unknown): Cell {
  if (!Array.isArray(value)) return value as Cell;
  return value.some((item) => typeof item === "object") ? JSON.stringify(value) : value.join(", ");
}

function fieldsOf(record: object, prefix = ""): [string, Cell][] {
  return Object.entries(record).flatMap(([name, value]): [string, Cell][] =>
    isPlainObject(value) ? fieldsOf(value, `${prefix}${name}.`) : [[prefix + name, toCell(value)]],
  );
}

/** One column for each field, named as in the API. A nested one is `run.state`. */
export function gridOf(records: readonly object[]): Grid {
  const rows = records.map((record) => new Map(fieldsOf(record)));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  // A record that is null in some rows is only a gap in the columns of its fields.
  const isGap = (name: string) =>
    names.some((other) => other.startsWith(`${name}.`)) &&
    rows.every((row) => (row.get(name) ?? null) === null);
  const header = names.filter((name) => !isGap(name));
  return { header, rows: rows.map((row) => header.map((name) => row.get(name))) };
}

export function downloadCsv(name: string, { header, rows }: Grid): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([toCsv(header, rows)], { type: "text/csv;charset=utf-8" }));
  link.download = `${name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, "-")
    .slice(0, 100)}.csv`;
  link.click();
  // Safari reads the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
