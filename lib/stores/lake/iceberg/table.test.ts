import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../http";
import { moveMain } from "./refs";
import { ancestry, forkPoint, mainHoldsRowsOf, snapshotAt, type Table, TableMetadata } from "./table";

type Sketch = [id: number, parent: number | null, operation?: string];

const tableOf = (metadata: object): Table => ({
  ...TableMetadata.parse({ "table-uuid": "uuid", ...metadata }),
  namespace: "finance",
  name: "orders",
  vended: {},
});

/** `heads` are main's, oldest first. */
const sketch = (snapshots: Sketch[], heads: number[]): Table =>
  tableOf({
    "current-snapshot-id": heads.at(-1),
    "snapshot-log": heads.map((id) => ({ "snapshot-id": id })),
    snapshots: snapshots.map(([id, parent, operation = "append"]) => ({
      "snapshot-id": id,
      "parent-snapshot-id": parent,
      "timestamp-ms": 0,
      summary: { operation },
    })),
  });

test("a table has no main until it is written, and has one even if its writer kept no refs", () => {
  expect(snapshotAt(tableOf({ "current-snapshot-id": -1 }), "main")).toBeNull();
  expect(snapshotAt(tableOf({ "current-snapshot-id": 7 }), "main")).toBe("7");
});

test("moving main keeps its retention, and every digit of each number", () => {
  const main = `{"snapshot-id":9007199254740993,"type":"branch","min-snapshots-to-keep":20,"max-snapshot-age-ms":9223372036854775807,"max-ref-age-ms":null}`;
  const table = tableOf(parseJson(`{"refs":{"main":${main}}}`) as object);
  expect(snapshotAt(table, "main")).toBe("9007199254740993");
  expect(parseJson(stringifyJson(moveMain(table, "9223372036854775805")))).toEqual({
    action: "set-snapshot-ref",
    "ref-name": "main",
    type: "branch",
    "snapshot-id": 9223372036854775805n,
    "min-snapshots-to-keep": 20,
    "max-snapshot-age-ms": 9223372036854775807n,
  });
});

test("a branch that was cut before a rollback is not taken to begin after it", () => {
  const snapshots: Sketch[] = [
    [1, null],
    [2, 1],
    [3, 2],
  ];
  expect(forkPoint(sketch(snapshots, [1, 2, 1]), "3")).toBe("2");
  expect(forkPoint(sketch(snapshots, [1]), "3")).toBe("1");
});

test("a line that expiry has cut has no fork point", () => {
  expect(
    forkPoint(
      sketch(
        [
          [1, null],
          [4, 3],
        ],
        [1],
      ),
      "4",
    ),
  ).toBeUndefined();
});

test("a compaction leaves main's rows as they were, and nothing else does", () => {
  const snapshots: Sketch[] = [
    [1, null],
    [2, 1, "replace"],
    [3, 2, "delete"],
    [4, 3, "replace"],
  ];
  expect(mainHoldsRowsOf(sketch(snapshots, [1, 2]), "1")).toBe(true);
  expect(mainHoldsRowsOf(sketch(snapshots, [1, 2, 3, 4]), "1")).toBe(false);
  expect(mainHoldsRowsOf(sketch(snapshots, [1]), "2")).toBe(false);
  expect(mainHoldsRowsOf(sketch(snapshots, [1]), null)).toBe(false);
  expect(mainHoldsRowsOf(sketch(snapshots, []), null)).toBe(true);
});

test("a fork point is main's head only for a snapshot that has every commit of main, whatever the parents", () => {
  const id = fc.integer({ min: 1, max: 8 });
  const parents = fc.array(fc.option(id), { minLength: 6, maxLength: 6 });
  const property = fc.property(parents, id, id, (links, head, snapshot) => {
    const table = sketch(
      links.map((parent, at) => [at + 1, parent]),
      [head],
    );
    fc.pre(forkPoint(table, String(snapshot)) === String(head));
    expect(ancestry(table, String(snapshot))).toEqual(expect.arrayContaining(ancestry(table, String(head))));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
