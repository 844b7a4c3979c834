import { expect, test } from "vitest";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();

test("health needs no token", async () => {
  const response = await fetch(`${tidegate.url}/api/health`);
  expect([response.status, await response.json()]).toEqual([200, { status: "ok" }]);
});
