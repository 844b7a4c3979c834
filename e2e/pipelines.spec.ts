import { createBilling } from "./harness/billing";
import { expect, test } from "./harness/test";

test("an admin adopts an existing table after seeing the plan, and ejects it again", async ({
  page,
  api,
  warehouse,
}) => {
  await warehouse.writer.sql(`
    CREATE SCHEMA finance;
    CREATE TABLE finance.fct_orders AS SELECT n AS order_id, n AS billing_id FROM generate_series(1, 5) AS n;
    GRANT USAGE ON SCHEMA finance TO ${warehouse.reader.name};
    GRANT SELECT ON finance.fct_orders TO ${warehouse.reader.name}`);
  const billing = await createBilling(api, warehouse);
  const kind = async () =>
    (await warehouse.admin.sql("SELECT relkind FROM pg_class WHERE oid = 'finance.fct_orders'::regclass"))[0]
      ?.relkind;

  await page.goto("/pipelines");
  await page.getByRole("link", { name: "billing", exact: true }).click();
  await page.getByRole("tab", { name: "Definition" }).click();
  await expect(page).toHaveURL(/tab=definition/);
  await expect(page.getByText("billing_id is never null")).toBeVisible();

  await page.getByRole("button", { name: "Adopt" }).click();
  await expect(page.getByRole("dialog")).toContainText("fct_orders");
  expect(await kind()).toBe("r");
  await page.getByRole("button", { name: "Adopt tables" }).click();
  await expect(page.getByText("The tables are under the gate.")).toBeVisible();
  expect(await kind()).toBe("v");
  expect(await billing.liveOrders()).toHaveLength(5);

  await page.getByRole("button", { name: "Eject", exact: true }).click();
  await page.getByRole("button", { name: "Eject tables" }).click();
  await expect(page.getByText("The tables are plain tables again.")).toBeVisible();
  expect(await kind()).toBe("r");
  expect(await billing.liveOrders()).toHaveLength(5);
});
