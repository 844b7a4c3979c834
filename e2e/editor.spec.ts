import type { Page } from "@playwright/test";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { createBilling } from "./harness/billing";
import { expect, test } from "./harness/test";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const yamlOf = (page: Page) => page.getByLabel("Definition in YAML");

test("an admin creates a pipeline from suggested checks, and deletes it", async ({
  page,
  api,
  warehouse,
}) => {
  await api.put("/stores/warehouse", warehouse.store);
  await warehouse.gate.sql(`
    CREATE SCHEMA shop;
    CREATE TABLE shop.refunds AS
    SELECT n AS refund_id, (ARRAY['damaged', 'late'])[1 + n % 2] AS cause, n * 1.5 AS amount, now() AS refunded_at
    FROM generate_series(1, 50) AS n`);

  await page.goto("/pipelines");
  await page.getByRole("link", { name: "New pipeline" }).click();
  await page.getByLabel("Name", { exact: true }).fill("refunds");
  await page.getByLabel("Store", { exact: true }).selectOption("warehouse");
  await page.getByLabel("Target", { exact: true }).fill("shop");
  await button(page, "Suggest checks for refunds").click();
  await page.getByRole("checkbox", { name: /amount is at least 0/ }).uncheck();
  await button(page, "Add to definition").click();
  await button(page, "Review and save").click();
  await expect(page.getByRole("group", { name: "Your changes" })).toContainText("values: [ damaged, late ]");
  await button(page, "Create pipeline").click();

  await expect(page.getByRole("region", { name: "Tables and checks" })).toContainText(
    "cause is one of damaged, late",
  );
  const [table] = (await api.get<PipelineView>("/pipelines/refunds")).definition.tables;
  expect(table?.key).toEqual(["refund_id"]);
  expect(new Set(table?.checks.map(({ type }) => type))).toEqual(
    new Set(["not_null", "accepted_values", "freshness", "row_count_change"]),
  );

  await button(page, "Delete").click();
  await button(page, "Delete pipeline").click();
  await expect(page.getByText("No pipelines yet")).toBeVisible();
  expect(await warehouse.gate.sql("SELECT FROM shop.refunds")).toHaveLength(50);
});

test("an edit shows its faults by line, and cannot overwrite another's revision unseen", async ({
  page,
  api,
  warehouse,
}) => {
  const billing = await createBilling(api, warehouse);
  await billing.load("day-1", { orders: 10 });
  await page.goto("/pipelines/billing");
  await page.getByRole("link", { name: "Edit" }).click();
  const saved = await yamlOf(page).inputValue();

  await yamlOf(page).fill(saved.replace("freshness: 24h", "freshnes: 6h"));
  await expect(page.getByRole("list", { name: "Faults" })).toContainText(/Line 5.*Did you mean freshness\?/);
  await expect(button(page, "Review and save")).toBeDisabled();

  await yamlOf(page).fill(saved.replace("freshness: 24h", "freshness: 6h"));
  await button(page, "Review and save").click();
  await expect(page.getByRole("list", { name: "Waiting publishes" })).toContainText(/day-1.*audited again/);
  await billing.define([{ type: "range", column: "price", min: 0 }]);
  await expect(page.getByRole("group", { name: "Their changes" })).toContainText("type: range");
  await expect(button(page, "Save revision")).toBeDisabled();
  await page.getByRole("checkbox", { name: /Replace revision 2/ }).check();
  await button(page, "Save revision").click();

  const revision = page.getByRole("group", { name: "Revision 3", exact: true });
  await expect(revision.locator("ins")).toHaveText(["+ freshness: 6h"]);
  await expect(revision.locator("del")).toContainText(["freshness: 24h", "type: range"]);
  expect((await api.get<PipelineView>("/pipelines/billing")).definition.freshness).toBe("6h");
});
