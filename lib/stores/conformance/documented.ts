import { readFileSync } from "node:fs";
import { expect } from "vitest";
import type { Store } from "../store";

const COLUMNS: Record<string, (store: Store) => unknown> = {
  "Sealed version": ({ guarantees }) => guarantees.sealedVersion,
  "Verified audits": ({ guarantees }) => guarantees.verifiedAudits,
  "All tables or none": ({ guarantees }) => guarantees.atomicTables,
  "Compare-and-swap": ({ guarantees }) => guarantees.compareAndSwap,
  Rollback: ({ guarantees }) => guarantees.rollback,
  Deltas: ({ deltas }) => deltas,
  Attach: ({ attach }) => attach,
  Bypasses: ({ bypasses }) => bypasses,
};

/** The table of guarantees in docs/stores/README.md, by the text of each row's first cell. */
function documentedRows(): Map<string, Record<string, string | undefined>> {
  const page = readFileSync(new URL("../../../docs/stores/README.md", import.meta.url), "utf8");
  const [header = [], , ...rows] = (page.match(/^\| Store .*(\n\|.*)+/m)?.[0] ?? "")
    .split("\n")
    .map((line) => line.split("|").slice(1, -1))
    .map((cells) => cells.map((cell) => cell.trim().replace(/\[(.*?)\]\(.*?\)|`/g, "$1")));
  return new Map(
    rows.map(([name = "", ...cells]) => [
      name,
      Object.fromEntries(header.slice(1).map((h, n) => [h, cells[n]])),
    ]),
  );
}

/** Fails unless that row of the table says what the store declares. */
export function expectDocumented(row: string, store: Store): void {
  const declared = Object.entries(COLUMNS).map(([column, has]) => [column, has(store) ? "yes" : "no"]);
  expect(documentedRows().get(row), `The row "${row}" of docs/stores/README.md`).toEqual(
    Object.fromEntries(declared),
  );
}
