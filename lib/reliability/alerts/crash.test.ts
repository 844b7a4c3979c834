import { expect, onTestFinished, test } from "vitest";
import { orders, testPipeline } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { startReceiver } from "@/lib/testing/receiver";
import { createWarehouse } from "@/lib/testing/warehouse";

test("with the receiver down and the server killed and restarted, the alert still arrives", async () => {
  const [tidegate, warehouse, receiver] = await Promise.all([
    spawnTidegate({ env: { TIDEGATE_LOG_LEVEL: "debug" } }),
    createWarehouse(),
    startReceiver(),
  ]);
  onTestFinished(async () => {
    await Promise.all([tidegate.stop(), receiver.stop()]);
    await warehouse.drop();
  });
  const { api } = tidegate;
  const deliveries = () => expect.poll(() => api.get("/destinations/pager/deliveries"));
  await api.put("/stores/warehouse", warehouse.store);
  await api.put("/destinations/pager", { channel: "webhook", url: receiver.url });
  await receiver.stop();

  const blocked = await (await testPipeline(api, warehouse)).load(orders(1, null));
  await deliveries().toMatchObject({
    items: [{ state: "queued", outcome: "Cannot reach it: the connection was refused." }],
  });
  expect(tidegate.output()).not.toContain("s3cret-path");
  await tidegate.kill("SIGKILL");

  // The second death comes in the middle of a send, which leaves the destination leased.
  receiver.answers.push("hang");
  await receiver.start();
  await tidegate.restart();
  await expect.poll(() => receiver.requests).toHaveLength(1);
  await tidegate.kill("SIGKILL");
  await sql(
    tidegate.databaseUrl,
    "UPDATE alert_destinations SET leased_until = leased_until - interval '30 seconds'",
  );
  await tidegate.restart();

  await deliveries().toMatchObject({ items: [{ state: "sent" }] });
  expect(receiver.alerts()).toMatchObject(Array(2).fill({ kind: "blocked", publishId: blocked.id }));
  expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
});
