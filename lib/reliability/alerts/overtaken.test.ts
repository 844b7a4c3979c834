import { afterEach, expect, onTestFinished, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { startReceiver } from "@/lib/testing/receiver";
import { withTidegate } from "@/lib/testing/tidegate";
import { alertLateness } from "./late";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
afterEach(() => db().alertDestination.deleteMany());

const REFUSED = { status: 404 };
const AWAY = { status: 503, headers: { "retry-after": "3600" } };

async function destination(kinds, ...answers) {
  const { api } = tidegate;
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  receiver.answers.push(...answers);
  const path = `/destinations/to_${newId()}`;
  await api.put(path, { channel: "webhook", url: receiver.url, groupFor: "0s", kinds });
  const log = async () => (await api.get(`${path}/deliveries`)).items.reverse();
  const states = async () => (await log()).map(({ state }) => state);
  return {
    states,
    tried: (count) =>
      expect.poll(async () => (await log()).filter(({ outcome }) => outcome).length).toBe(count),
    sendAgain: () => api.post(`${path}/retry`),
    /** Ends the wait for a retry, and gives the kinds that are delivered from now on. */
    async heardAfter(step = async () => {}) {
      const before = receiver.alerts().length;
      await step();
      await db().alertDestination.updateMany({ data: { nextSendAt: new Date(0) } });
      await expect.poll(states).not.toContain("queued");
      return receiver
        .alerts()
        .slice(before)
        .map(({ kind }) => kind);
    },
  };
}

async function observed(definition = {}) {
  const name = newId();
  await tidegate.api.put(`/pipelines/${name}`, { name, ...definition });
  return (status, hoursAgo) => {
    const at = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    return tidegate.api.post(`/pipelines/${name}/audits`, { results: [{ name: "has_id", status, at }] });
  };
}

test.each([
  ["has been delivered", [], []],
  ["is being retried", [AWAY], ["recovered"]],
])("Send again leaves out a failure whose recovery %s", async (_, answers, heard) => {
  const to = await destination(["incident", "recovered"], REFUSED, ...answers);
  const report = await observed();
  await report("fail", 2);
  await to.tried(1);
  await report("pass", 1);
  await to.tried(2);
  expect(await to.heardAfter(to.sendAgain)).toEqual(heard);
  expect(await to.states()).toEqual(["overtaken", "sent"]);
});

test("Send again leaves out a recovery that a new failure has followed", async () => {
  const to = await destination(["incident", "recovered"], { status: 200 }, REFUSED);
  const report = await observed();
  for (const [index, status] of ["fail", "pass", "fail"].entries()) {
    await report(status, 3 - index);
    await to.tried(index + 1);
  }
  expect(await to.heardAfter(to.sendAgain)).toEqual([]);
});

test("Send again leaves out lateness that is over", async () => {
  const to = await destination(["late"], REFUSED);
  const report = await observed({ freshness: "2h" });
  await report("pass", 3);
  await alertLateness();
  await to.tried(1);
  await report("pass", 0);
  await alertLateness();
  expect(await to.heardAfter(to.sendAgain)).toEqual([]);
});

test("a retry tells of a failure only while it lasts, or with its recovery to follow", async () => {
  const [whole, half] = [
    await destination(["incident", "recovered"], AWAY),
    await destination(["incident"], AWAY),
  ];
  const [mended, broken] = [await observed(), await observed()];
  await mended("fail", 2);
  await Promise.all([whole.tried(1), half.tried(1)]);
  await mended("pass", 1);
  await broken("fail", 1);
  const [heard] = await Promise.all([whole.heardAfter(), half.heardAfter()]);
  expect(heard).toEqual(["incident", "recovered", "incident"]);
  expect(await half.states()).toEqual(["overtaken", "sent"]);
});

test("a retry, and what queued behind it, asks for no approval of a publish that is decided", async () => {
  const to = await destination(["approval_needed"], AWAY);
  const pipeline = await gate.pipeline({ approval: "manual" });
  const first = await pipeline.load(orders(1));
  await to.tried(1);
  await pipeline.act(first, "reject", { reason: "Not needed." });
  await pipeline.publish(orders(2));
  await pipeline.load(orders(3));
  expect(await to.heardAfter()).toEqual(["approval_needed"]);
  expect(await to.states()).toEqual(["overtaken", "overtaken", "sent"]);
});
