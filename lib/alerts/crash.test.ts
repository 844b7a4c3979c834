import { expect, onTestFinished, test } from "vitest";
import { orders, testPipeline } from "@/lib/testing/gate";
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
  await receiver.start();
  await tidegate.restart();

  await deliveries().toMatchObject({ items: [{ state: "sent" }] });
  expect(receiver.alerts()).toMatchObject([{ kind: "blocked", publishId: blocked.id }]);
});
