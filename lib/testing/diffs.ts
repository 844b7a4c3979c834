import { expect } from "vitest";
import type { Comparison, DiffView } from "@/lib/model/audits/diffs";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { TestApi } from "./api";

/** That of the publish's first table. */
export async function finishedDiff(api: TestApi, { id }: PublishView) {
  const show = async () => (await api.get<DiffView>(`/publishes/${id}/diff`)).tables[0];
  await expect.poll(async () => (await show())?.state).toMatch(/done|failed|gone/);
  return show();
}

export const counts = ({ added, removed, changed, unchanged }: Comparison) => ({
  added,
  removed,
  changed,
  unchanged,
});

export type Row = (number | null)[];

/** The counts of a diff, worked out row by row. */
export function expectedCounts(before: Row[], after: Row[], keyLength: number) {
  const keyOf = (row: Row) => JSON.stringify(row.slice(0, keyLength));
  const isPairable = (row: Row) =>
    keyLength > 0 &&
    !row.slice(0, keyLength).includes(null) &&
    [before, after].every((rows) => rows.filter((other) => keyOf(other) === keyOf(row)).length <= 1);
  const left = [...before];
  const found = { added: 0, changed: 0, unchanged: 0 };
  for (const row of after) {
    const isSame = (other: Row) => JSON.stringify(other) === JSON.stringify(row);
    const at = left.findIndex((other) => (isPairable(row) ? keyOf(other) === keyOf(row) : isSame(other)));
    const [match] = at < 0 ? [] : left.splice(at, 1);
    found[match ? (isSame(match) ? "unchanged" : "changed") : "added"] += 1;
  }
  return { ...found, removed: left.length };
}
