import { afterEach, expect, test, vi } from "vitest";
import { api, READ_RETRIES } from "./http";

afterEach(() => void vi.unstubAllGlobals());

function failureOf(status, headers = {}) {
  vi.stubGlobal("fetch", async () => Response.json({ error: { message: "No." } }, { status, headers }));
  return api.get("/x").catch((error) => error);
}

test("a read that got 503 is sent again once Retry-After has passed, and a refused one is not", async () => {
  const busy = await failureOf(503, { "retry-after": "4" });
  expect([0, 1, 2].map((failures) => READ_RETRIES.retry(failures, busy))).toEqual([true, true, false]);
  expect(READ_RETRIES.retryDelay(0, busy)).toSatisfy((pause) => pause >= 4000 && pause <= 6000);
  expect(READ_RETRIES.retry(0, await failureOf(404))).toBe(false);
});
