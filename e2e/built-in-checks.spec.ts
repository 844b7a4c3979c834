import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { createBilling } from "./harness/billing";
import { expect, test } from "./harness/test";

test("a pipeline's page shows its columns, and a halved load waits with the reason", async ({
  page,
  api,
  warehouse,
}) => {
  const billing = await createBilling(api, warehouse);
  await billing.publish("day-1", { orders: 100 });
  const { definition } = await api.get<PipelineView>("/pipelines/billing");
  const columns = [
    { name: "order_id", type: "integer" },
    { name: "price", type: "number" },
  ];
  const tables = definition.tables.map((table) => ({ ...table, columns }));
  await api.put("/pipelines/billing", { ...definition, approval: "auto", tables });

  await page.goto("/pipelines/billing?tab=definition");
  await expect(page.getByRole("region", { name: "Tables and checks" })).toContainText(
    "Has order_id (integer), price (number)",
  );

  const { id } = await billing.load("day-2", { orders: 10 });
  await page.goto(`/publishes/${id}`);
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText("would go from 100 rows to 10");
  expect(await billing.liveOrders()).toHaveLength(100);
});
