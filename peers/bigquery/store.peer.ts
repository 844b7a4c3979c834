import { expect, test } from "vitest";
import { Scene } from "@/lib/stores/conformance/scene";
import { describeConformance } from "@/lib/stores/conformance/suite";
import { bigqueryAdapter } from "@/lib/stores/warehouse/bigquery/adapter";
import type { Observed } from "@/lib/testing/parity/observe";
import { describeParity } from "@/lib/testing/parity/suite";
import { withTidegate } from "@/lib/testing/tidegate";
import { assumeVerified } from "@/lib/testing/verification";
import { warehouseHarness, warehouseSubject } from "../support/warehouse";
import { expectGated } from "../support/warehouse-gate";
import { WHOLE_DIVISION, without } from "../support/warehouse-parity";
import { withBigQuery } from "./server";

const settings = withBigQuery();
const tidegate = withTidegate();

test("a load is blocked, published and rolled back, with every digit", async () => {
  expect(JSON.stringify(await tidegate.api.put("/stores/warehouse", settings()))).not.toContain(
    "PRIVATE KEY",
  );
  await assumeVerified("warehouse");
  await expectGated(tidegate.api, bigqueryAdapter(settings()), "numeric");
});

test("an append whose transaction arrives twice adds its rows once", async () => {
  const adapter = bigqueryAdapter(settings());
  const harness = warehouseHarness({
    ...adapter,
    async transaction(steps, call) {
      for (const _ of [1, 2]) await adapter.transaction?.(steps, call);
    },
  });
  const scene = new Scene(harness, await harness.newPlace());
  await scene.publish({ orders: [1] });
  const sealed = await scene.stage({ orders: [2] });
  for (const table of sealed.change.tables) table.load = "append";
  await scene.goLive(sealed);
  await scene.expectLive({ orders: [1, 2] });
});

/** BigQuery has one type of integer, writes a decimal with no set scale, minds a table's case, and has no bare EXCEPT. */
function alike(observed: Observed): Observed {
  const text = JSON.stringify(observed)
    .replace(/(?<="-?\d+)(?:(\.\d*[1-9])0*|\.0+|E-9)(?=\\?")/g, "$1")
    .replace(/(?<="-?)inf(?=\\")/g, "Infinity")
    .replace(/(?<=\\")nan(?=\\")/g, "NaN")
    .replace("customers.id retyped", "customers.id nullable");
  return without([WHOLE_DIVISION, "FROM Orders", " EXCEPT "], JSON.parse(text));
}

describeParity(
  {
    BigQuery: () =>
      warehouseSubject(bigqueryAdapter(settings()), {
        int4: "int64",
        int8: "int64",
        varchar: "string",
        numeric: "numeric",
        float8: "float64",
        bool: "bool",
        date: "date",
        timestamp: "datetime",
        timestamptz: "timestamp",
      }),
  },
  alike,
);

const skip = { "the writer is denied a sealed table, and a live one": "the emulator denies nobody" };

describeConformance("BigQuery", async () => warehouseHarness(bigqueryAdapter(settings())), { skip });
describeConformance(
  "BigQuery, by swap",
  async () => warehouseHarness(bigqueryAdapter(settings({ publishBy: "swap" }))),
  { skip },
);
