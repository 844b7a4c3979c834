import { expect } from "@playwright/test";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { State } from "@/lib/model/publishes/states";
import type { TestApi } from "@/lib/testing/api";
import type { Warehouse } from "@/lib/testing/warehouse";

type Checks = NonNullable<NonNullable<DefinitionInput["tables"]>[number]["checks"]>;
type Load = { orders: number; nullBillingIds?: number; withCurrency?: boolean };

/** A pipeline of one table, `finance.fct_orders`, that a person approves. */
export async function createBilling(api: TestApi, warehouse: Warehouse) {
  async function define(moreChecks: Checks = []): Promise<void> {
    const checks: Checks = [
      { type: "not_null", name: "has_billing_id", column: "billing_id" },
      ...moreChecks,
    ];
    await api.put("/pipelines/billing", {
      name: "billing",
      store: "warehouse",
      target: "finance",
      owner: "data-finance",
      approval: "manual",
      freshness: "24h",
      tables: [{ name: "fct_orders", key: ["order_id"], checks }],
    } satisfies DefinitionInput);
  }

  const read = (id: string) => api.get<PublishView>(`/publishes/${id}`);

  async function reach(id: string, ...states: State[]): Promise<PublishView> {
    await expect.poll(async () => (await read(id)).state).toMatch(new RegExp(`^(${states.join("|")})$`));
    return read(id);
  }

  /** Writes a branch as the pipeline's own role, submits it, and waits for the audit. */
  async function load(key: string, { orders, nullBillingIds = 0, withCurrency }: Load): Promise<PublishView> {
    const { id, branch } = await api.post<PublishView>("/pipelines/billing/publishes", { key });
    await warehouse.writer.sql(`
      CREATE TABLE "${branch}".fct_orders AS
      SELECT n AS order_id, CASE WHEN n > ${nullBillingIds} THEN 9000 + n END AS billing_id, n * 2.5 AS price
        ${withCurrency ? ", 'EUR'::text AS currency" : ""}
      FROM generate_series(1, ${orders}) AS n`);
    await api.post(`/publishes/${id}/submit`, {});
    return reach(id, "pending", "blocked");
  }

  /** Puts a load live through the API, and lets the warehouse's reader see it. */
  async function publish(key: string, rows: Load): Promise<PublishView> {
    const { id, evidence } = await load(key, rows);
    await api.post(`/publishes/${id}/approve`, { evidence });
    const published = await reach(id, "published");
    await warehouse.gate.sql(`
      GRANT USAGE ON SCHEMA finance TO ${warehouse.reader.name};
      GRANT SELECT ON finance.fct_orders TO ${warehouse.reader.name}`);
    return published;
  }

  const liveOrders = () => warehouse.reader.sql("SELECT * FROM finance.fct_orders ORDER BY order_id");

  await api.put("/stores/warehouse", warehouse.store);
  await define();
  return { define, read, reach, load, publish, liveOrders };
}

export type Billing = Awaited<ReturnType<typeof createBilling>>;
