import { readFile } from "node:fs/promises";
import { Webhook } from "standardwebhooks";
import { type Receiver, startReceiver } from "@/lib/testing/receiver";
import { createBilling } from "./harness/billing";
import { test as base, expect } from "./harness/test";

const test = base.extend<{ receiver: Receiver }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  receiver: async ({}, use) => {
    const receiver = await startReceiver();
    await use(receiver);
    await receiver.stop();
  },
});

test("a blocked load alerts the receiver, and after acknowledge, fix and approve the incident ends and MTTR changes", async ({
  page,
  api,
  warehouse,
  receiver,
}) => {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const mttr = page.getByRole("group", { name: "MTTR" });
  async function alertOf(kind: string) {
    await expect.poll(() => receiver.alerts().map((alert) => alert.kind)).toContain(kind);
    return receiver.alerts().find((alert) => alert.kind === kind) ?? { url: "", incidentId: "" };
  }
  const billing = await createBilling(api, warehouse);
  await billing.publish("day-1", { orders: 100 });

  await page.goto("/settings/alerts");
  await button("Add destination").click();
  await page.getByLabel("Name", { exact: true }).fill("pager");
  await page.getByLabel("Channel").selectOption("Signed webhook");
  await page.getByLabel("Webhook URL").fill(receiver.url);
  await page.getByLabel("data-finance").check();
  await page.getByLabel("Group for").fill("0s");
  await button("Save destination").click();
  const secret = await page.getByText(/^whsec_/).innerText();
  await button("Done").click();
  await button("Send test").click();
  await expect(page.getByText("The test alert was accepted")).toBeVisible();
  await page.goto("/reliability");
  await expect(mttr).toContainText("no data");

  await billing.load("day-2", { orders: 120, nullBillingIds: 12 });
  const blocked = await alertOf("blocked");
  expect(blocked).toMatchObject({
    detail: "`has_billing_id` on `fct_orders` failed.",
    productionAffected: false,
  });
  expect(await billing.liveOrders()).toHaveLength(100);
  await page.goto(blocked.url);
  await expect(page.getByText("Failed: 12 of 120 rows")).toBeVisible();
  await page.goto(`/incidents/${blocked.incidentId}`);
  await button("Acknowledge").click();
  await expect(page.getByText("Time to acknowledge")).toBeVisible();

  await billing.load("day-2", { orders: 120 });
  await page.goto((await alertOf("approval_needed")).url);
  await button("Approve").click();
  await button("Approve and publish").click();
  await page.goto((await alertOf("recovered")).url);
  await expect(page.getByText(/It ended after \d/)).toBeVisible();
  expect(await billing.liveOrders()).toHaveLength(120);
  await page.goto("/reliability");
  await expect(mttr).toContainText(/\d+ m?s.*1 incident/);
  expect(await api.get("/metrics")).toContain('tidegate_incidents_ended{window="7d"} 1');
  for (const { body, headers } of receiver.requests)
    new Webhook(secret).verify(body, headers as Record<string, string>);

  await page.goto("/settings/alerts?log=pager");
  await expect(
    page.getByRole("table", { name: "Deliveries to pager" }).getByText("Sent", { exact: true }),
  ).toHaveCount(4);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Export CSV").click()]);
  expect(download.suggestedFilename()).toBe("deliveries-to-pager.csv");
  const [header, ...rows] = (await readFile(await download.path(), "utf8")).trim().split("\r\n");
  expect(header).toMatch(/^id,kind,at,title,/);
  expect(rows.map((row) => row.split(",").slice(1, 3))).toEqual(
    receiver
      .alerts()
      .map(({ kind, at }) => [kind, at])
      .reverse(),
  );
});
