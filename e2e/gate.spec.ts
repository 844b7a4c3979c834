import type { Page } from "@playwright/test";
import { type Billing, createBilling } from "./harness/billing";
import { test as base, expect } from "./harness/test";

/** Every test starts with 100 orders live. */
const test = base.extend<{ billing: Billing }>({
  billing: async ({ api, warehouse }, use) => {
    const billing = await createBilling(api, warehouse);
    await billing.publish("day-1", { orders: 100 });
    await use(billing);
  },
});
test.use({ role: "approver" });

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const verdict = (page: Page) => page.getByRole("region", { name: "Verdict" });
const expectState = (page: Page, state: string) =>
  expect(page.locator("main > header").getByText(state, { exact: true })).toBeVisible();

async function confirmWithReason(page: Page, label: string, reason: string) {
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill(reason);
  await dialog.getByRole("button", { name: label, exact: true }).click();
}

test("a bad load is blocked, the fixed one goes live on Approve, and Roll back returns the earlier rows", async ({
  page,
  billing,
}) => {
  const earlier = await billing.liveOrders();
  expect(earlier).toHaveLength(100);

  await billing.load("day-2", { orders: 120, nullBillingIds: 12 });
  await page.goto("/");
  await page.getByRole("region", { name: "Needs attention" }).getByRole("link", { name: "day-2" }).click();
  await expectState(page, "Blocked");
  await expect(verdict(page)).toContainText(
    /Production is untouched\. Its data is \d+ s old; the limit is 24 h\./,
  );
  await expect(page.getByText("Failed: 12 of 120 rows")).toBeVisible();
  await expect(page.getByRole("table", { name: "Failing rows of has_billing_id" })).toContainText("NULL");
  await expect(button(page, "Approve")).toHaveCount(0);
  expect(await billing.liveOrders()).toEqual(earlier);

  await page.getByRole("link", { name: "Approvals" }).click();
  await billing.load("day-2", { orders: 120 });
  await page
    .getByRole("region", { name: "Waiting for approval" })
    .getByRole("link", { name: "day-2" })
    .click();
  await button(page, "Approve").click();
  await expect(page.getByRole("list", { name: "What will change" })).toContainText(
    /fct_orders.*100.*120 rows/,
  );
  expect(await billing.liveOrders()).toEqual(earlier);
  await button(page, "Approve and publish").click();
  await expectState(page, "Published");
  const fixed = await billing.liveOrders();
  expect(fixed).toHaveLength(120);
  expect(fixed.filter((order) => order.billing_id === null)).toEqual([]);

  await button(page, "Roll back").click();
  await expect(page.getByRole("dialog")).toContainText("Returns to day-1");
  await confirmWithReason(page, "Roll back", "Prices are in cents");
  await expectState(page, "Rolled back");
  expect(await billing.liveOrders()).toEqual(earlier);
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText("Prices are in cents");
});
