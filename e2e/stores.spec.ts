import type { PublishView } from "@/lib/model/publishes/publish";
import { createBilling } from "./harness/billing";
import { expect, test } from "./harness/test";

test("an admin gates an external store, finds a stray branch, and accepts a bypass", async ({
  page,
  api,
  warehouse,
}) => {
  const dialog = page.getByRole("dialog");
  await page.goto("/settings/stores");
  await page.getByRole("button", { name: "Add store" }).click();
  await dialog.getByLabel("Name", { exact: true }).fill("snowflake");
  await dialog.getByLabel("Kind").selectOption("external");
  await dialog.getByLabel("Confirm timeout").fill("2h");
  await dialog.getByRole("button", { name: "Test and save" }).click();
  await expect(page.getByRole("group", { name: "snowflake" })).toContainText("2h");

  await api.put("/pipelines/orders", {
    name: "orders",
    store: "snowflake",
    target: "sales",
    tables: [{ name: "orders" }],
  });
  const { id } = await api.post<PublishView>("/pipelines/orders/publishes", {
    key: "monday",
    branch: "staging",
  });
  await api.post(`/publishes/${id}/audits`, { results: [{ name: "has_rows", status: "pass" }] });
  await api.post(`/publishes/${id}/submit`, { version: "clone_7" });
  await page.goto(`/publishes/${id}`);
  await expect(page.getByText("The guarantee rests on the pipeline")).toBeVisible();
  await expect(page.getByText("Attached to an existing branch")).toBeVisible();
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await dialog.getByRole("button", { name: "Approve and publish" }).click();
  await expect(page.getByText("tidegate swap orders")).toBeVisible();
  await api.post(`/publishes/${id}/confirm`, { version: "clone_7" });
  await expect(page.getByText("Published to")).toBeVisible();

  const billing = await createBilling(api, warehouse);
  await billing.publish("monday", { orders: 3 });
  await warehouse.admin.sql("DROP VIEW finance.fct_orders; CREATE SCHEMA wap_by_hand");
  await page.goto("/settings/branches");
  await page.getByRole("button", { name: "Check now" }).click();
  await expect(page.getByRole("table", { name: "Unowned branches" })).toContainText("wap_by_hand");

  await page.goto("/pipelines/billing");
  await expect(page.getByText("1 table changed outside the gate")).toBeVisible();
  await page.getByRole("link", { name: "Incident", exact: true }).click();
  await page.waitForURL(/incidents/);
  await page.getByRole("button", { name: "Accept", exact: true }).click();
  await dialog.getByLabel("Reason").fill("Retired on purpose");
  await dialog.getByRole("button", { name: "Accept the change" }).click();
  await expect(page.getByText(/It ended after/)).toBeVisible();
  await expect(page.getByText(/Retired on purpose/)).toBeVisible();
});
