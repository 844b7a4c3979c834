import { expect, test } from "vitest";
import { judgeStatus } from "./findings";

const NOON = Date.parse("2026-03-27T12:00:00Z");
const queue = { ready: 0, running: 0, delayed: 0, failed: 0, oldestReadySeconds: 0 };
const database = { version: "17.2", aheadSeconds: 0 };
const healthy = {
  version: "1.0.0",
  time: new Date(NOON).toISOString(),
  database,
  queue,
  workerSilentSeconds: 1,
  retention: { events: "90d", runs: null, samples: "30d" },
};

const troubles = (changes, call = {}) =>
  judgeStatus({ ...healthy, ...changes }, { sentAt: NOON, answeredAt: NOON, ...call }, "1.0.0")
    .filter(({ status }) => status !== "pass")
    .map(({ status, message }) => `${status}: ${message}`);

test("a slow answer is not a wrong clock", () => {
  expect(troubles({}, { sentAt: NOON - 90_000, answeredAt: NOON + 90_000 })).toEqual([]);
});

test.each([
  [{ version: "1.1.0" }, {}, /^warn: Server 1.1.0.*is 1.0.0/],
  [{}, { sentAt: NOON + 600_000, answeredAt: NOON + 600_100 }, /^warn: This machine's clock is 10 min ahead/],
  [{}, { sentAt: NOON - 60_100, answeredAt: NOON - 60_000 }, /^warn: This machine's clock is 60 s behind/],
  [{ database: { ...database, aheadSeconds: -45 } }, {}, /^warn: The database's clock is 45 s behind/],
  [{ workerSilentSeconds: 120 }, {}, /^fail: .*No worker/],
  [{ workerSilentSeconds: null }, {}, /^fail: .*No worker/],
  [{ queue: { ...queue, failed: 2 } }, {}, /^warn: .*2 jobs gave up/],
  [{ queue: { ...queue, ready: 9, oldestReadySeconds: 900 } }, {}, /^warn: 9 jobs ready.*waited 15 min/],
])("%j %j is found", (changes, call, finding) => {
  expect(troubles(changes, call)).toEqual([expect.stringMatching(finding)]);
});
