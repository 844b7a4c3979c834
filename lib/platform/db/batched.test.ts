import { expect, test } from "vitest";
import { withTidegate } from "@/lib/testing/tidegate";
import { readBatched } from "./batched";
import { snapshot, type Tx, transaction } from "./client";

withTidegate();

function counting(tx: Tx, statements: number[][]) {
  return (upTo: number) =>
    readBatched(tx, upTo, {
      name: ["numbers"],
      all(keys) {
        statements.push([...keys]);
        return tx.$queryRaw<{ key: number }[]>`
          SELECT key FROM unnest(${keys}::int[]) key, generate_series(1, key)`;
      },
      isFor: (key) => (row) => row.key === key,
    }).then((rows) => rows.length);
}

test("in a snapshot, keys that are asked for at once share a statement, and none is read twice", async () => {
  const statements: number[][] = [];
  const counts = await snapshot(async (tx) => {
    const count = counting(tx, statements);
    return [...(await Promise.all([2, 0, 3].map(count))), await count(2)];
  });
  expect(counts).toEqual([2, 0, 3, 2]);
  expect(statements).toEqual([[2, 0, 3]]);
});

test("a transaction that can write reads again each time", async () => {
  const statements: number[][] = [];
  await transaction(async (tx) => {
    await counting(tx, statements)(2);
    await counting(tx, statements)(2);
  });
  expect(statements).toEqual([[2], [2]]);
});
