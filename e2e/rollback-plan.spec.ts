import type { PublishView } from "@/lib/model/publishes/publish";
import { runEvent } from "@/lib/testing/lineage-events";
import { expect, test } from "./harness/test";

test.use({ role: "approver" });

test("a bad publish feeds two pipelines: the planner names both, and running it restores all three", async ({
  page,
  api,
  warehouse,
}) => {
  const readers = ["revenue", "churn"];
  const pipelines = ["orders", ...readers];
  await api.put("/stores/warehouse", warehouse.store);
  for (const name of pipelines) {
    const definition = { name, store: "warehouse", target: name, owner: `team-${name}`, approval: "auto" };
    await api.put(`/pipelines/${name}`, { ...definition, tables: [{ name: "facts", key: ["amount"] }] });
  }

  const factsIn = (schema: string) => ({
    namespace: `postgres://${new URL(warehouse.store.url).host}`,
    name: `${warehouse.database}.${schema}.facts`,
  });
  async function publish(name: string, key: string, query: string, inputs: object[]): Promise<string> {
    const { id, branch } = await api.post<PublishView>(`/pipelines/${name}/publishes`, { key });
    await warehouse.writer.sql(`CREATE TABLE "${branch}".facts AS ${query}`);
    await api.post(
      "/lineage",
      runEvent(`build_${name}`, inputs, [factsIn(branch)], { eventTime: new Date() }),
    );
    await api.post(`/publishes/${id}/submit`, {});
    await expect
      .poll(async () => (await api.get<PublishView>(`/publishes/${id}?wait=5`)).state)
      .toBe("published");
    return id;
  }
  async function loadDay(key: string, amount: number): Promise<string> {
    const id = await publish("orders", key, `SELECT ${amount} AS amount`, []);
    await Promise.all(readers.map((name) => publish(name, key, "TABLE orders.facts", [factsIn("orders")])));
    return id;
  }
  const amounts = async () =>
    (await warehouse.writer.sql(pipelines.map((name) => `TABLE ${name}.facts`).join(" UNION ALL "))).map(
      ({ amount }) => amount,
    );

  const first = await loadDay("monday", 100);
  const bad = await loadDay("tuesday", -1);
  expect(await amounts()).toEqual([-1, -1, -1]);

  await page.goto(`/publishes/${first}`);
  await page.getByRole("link", { name: "Plan a rollback" }).click();
  await expect(page.getByText("facts: Is left empty")).toHaveCount(3);
  await page.getByRole("button", { name: "Run plan" }).click();
  await expect(page.getByRole("dialog")).toContainText(/This leaves .*revenue\.facts.* empty/);

  await page.goto(`/publishes/${bad}`);
  await page.getByRole("link", { name: "Plan a rollback" }).click();
  const steps = page.getByRole("table", { name: "Steps" }).getByRole("row");
  await expect(steps).toHaveCount(4);
  await expect(steps.nth(1)).toContainText("Roll back orders / tuesday");
  for (const name of readers)
    await expect(steps.filter({ hasText: `Roll back ${name} / tuesday` })).toContainText(`team-${name}`);
  await expect(page.getByText("facts: Returns to monday")).toHaveCount(3);
  await expect(page.getByText("not atomic together")).toBeVisible();

  await page.getByRole("button", { name: "Run plan" }).click();
  await page.getByLabel("Reason").fill("Negative amounts");
  await page.getByRole("dialog").getByRole("button", { name: "Run plan" }).click();
  await expect(page.getByText("Every step is done.")).toBeVisible();
  await expect(steps.filter({ hasText: "Rolled back" })).toHaveCount(3);
  expect(await amounts()).toEqual([100, 100, 100]);
});
