import { test } from "vitest";
import { lakefsHarness } from "@/lib/testing/lakefs/harness";
import { expectDocumented } from "../../conformance/documented";
import { describeConformance } from "../../conformance/suite";

describeConformance("lakeFS", () => lakefsHarness({ hook: true }));

// On the fake, traps.test.ts covers what differs without the hook, in far less time.
if (process.env.TIDEGATE_TEST_LAKEFS_URL) {
  describeConformance("lakeFS, no hook", () => lakefsHarness({ hook: false }));
} else {
  test("the docs list the weaker guarantees of a store with no hook", async () => {
    const harness = await lakefsHarness({ hook: false });
    await harness.stop();
    expectDocumented("lakeFS, no hook", harness.store);
  });
}
