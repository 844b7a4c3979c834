import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { guaranteesOf } from "../capabilities";
import { ATOMICITY } from "./atomicity";
import { BRANCHES } from "./branches";
import type { Cases, Need } from "./case";
import { DELTAS } from "./deltas";
import { expectDocumented } from "./documented";
import type { StoreHarness } from "./harness";
import { PUBLISHING } from "./publishing";
import { ROLLBACK } from "./rollback";
import { Scene } from "./scene";
import { SCHEMAS } from "./schemas";

const CASES = { ...PUBLISHING, ...ATOMICITY, ...ROLLBACK, ...DELTAS, ...SCHEMAS, ...BRANCHES };

export type SuiteOptions = {
  /** Cases that the server under test cannot run, each with the reason. */
  skip?: Partial<Record<keyof typeof CASES, string>>;
};

function meets({ store, snapshotId, breakTable, carryOut }: StoreHarness, need: Need): boolean {
  return Boolean({ ...store, ...guaranteesOf(store), snapshotId, breakTable, ownApply: !carryOut }[need]);
}

/** Holds a store to what it declares. `row` is its name in the table of guarantees, in the manual. */
export function describeConformance(
  row: string,
  start: () => Promise<StoreHarness & { stop?(): Promise<void> }>,
  { skip = {} }: SuiteOptions = {},
): void {
  describe(`${row} keeps the promises`, () => {
    let harness: Awaited<ReturnType<typeof start>>;
    beforeAll(async () => {
      harness = await start();
    });
    afterAll(() => harness?.stop?.());

    test("it passes its connection test, and the docs list what it declares", async () => {
      expect(await harness.store.test()).toEqual([]);
      expectDocumented(row, harness.store);
    });

    for (const [name, { needs = [], run }] of Object.entries(CASES as Cases)) {
      test(name, async (context) => {
        const lacking = needs.filter((need) => !meets(harness, need));
        const reason = lacking.length > 0 ? `needs ${lacking.join(", ")}` : skip[name as keyof typeof CASES];
        if (reason) context.skip(reason);
        const place = await harness.newPlace();
        await run(new Scene(harness, place), place.tables);
      });
    }
  });
}
