import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import type { Page } from "@/lib/model/common/paging";
import type { PublishSummary, PublishView } from "@/lib/model/publishes/publish";
import { packageRoot } from "@/lib/platform/paths";
import { createPipelineToken } from "@/lib/testing/people";
import type { TestTidegate } from "@/lib/testing/tidegate";
import type { Warehouse } from "@/lib/testing/warehouse";

export const PYTHON_CLIENT = join(packageRoot(), "clients", "python");
export const PATIENCE = { timeout: 240_000, interval: 500 };

export type Ended = { succeeded: boolean; log: string };

export type Orchestrator = {
  /** Runs the example to its end. Each call after the first runs the same work again, as a person would. */
  run(): Promise<Ended>;
  whilePending?(publish: PublishView): Promise<void>;
};

/** The next read of `raw.orders` fails, which leaves the examples' branch with an empty table. */
const FAIL_ONCE = `
  CREATE SEQUENCE raw.reads;
  CREATE FUNCTION raw.is_up() RETURNS boolean SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN
    IF nextval('raw.reads') = 1 THEN RAISE 'the source is down'; END IF;
    RETURN true;
  END $$;
  ALTER TABLE raw.orders ENABLE ROW LEVEL SECURITY;
  CREATE POLICY fails_once ON raw.orders USING (raw.is_up())`;

/** Does what an orchestrator example's README asks for first, and gives the variables that it then needs. */
export async function prepareExample(
  { api, url }: TestTidegate,
  warehouse: Warehouse,
  example: string,
  pipelineFile = "tidegate.yml",
) {
  const source = await readFile(join(example, "source.sql"), "utf8");
  await warehouse.admin.sql(source.replaceAll("TO etl", `TO ${warehouse.writer.name}`));
  await api.put("/pipelines/orders", parse(await readFile(join(example, pipelineFile), "utf8")));
  return {
    PYTHONPATH: join(PYTHON_CLIENT, "src"),
    TIDEGATE_URL: url,
    TIDEGATE_TOKEN: (await createPipelineToken(url, ["orders"])).token,
    WAREHOUSE_URL: warehouse.writer.url,
    DO_NOT_TRACK: "1",
  };
}

/** Takes an example through blocked, retried, approved and repeated, and gives what went live. */
export async function expectGatedRuns(
  { api }: TestTidegate,
  warehouse: Warehouse,
  { run, whilePending }: Orchestrator,
): Promise<PublishView> {
  const attempts = async () =>
    (await api.get<Page<PublishSummary>>("/pipelines/orders/publishes?order=oldest")).items;
  const states = async () => (await attempts()).map(({ state }) => state);
  const newest = async () => api.get<PublishView>(`/publishes/${(await attempts()).at(-1)?.id}`);
  const live = async () => {
    const [found] = await warehouse.admin.sql("SELECT to_regclass('shop.orders') AS name");
    return found?.name ? warehouse.writer.sql("SELECT id, amount::int FROM shop.orders ORDER BY 1") : [];
  };

  const blocked = await run();
  expect(await states(), blocked.log).toEqual(["blocked"]);
  expect(blocked.succeeded).toBe(false);
  expect(blocked.log).toContain("FAIL orders: not_null_amount (1 failing row)");
  expect(blocked.log).toContain(`Review: ${(await newest()).url}`);
  expect(await live()).toEqual([]);

  await warehouse.admin.sql(`UPDATE raw.orders SET amount = 30 WHERE id = 3; ${FAIL_ONCE}`);
  let early: Ended | undefined;
  const running = run().then((ended) => (early = ended));
  await expect.poll(async () => early || (await states()).includes("pending"), PATIENCE).toBeTruthy();
  expect(await states(), early?.log).toEqual(["abandoned", "abandoned", "pending"]);
  const pending = await newest();
  await whilePending?.(pending);
  expect(early).toBeUndefined();
  expect(await live()).toEqual([]);

  await api.post(`/publishes/${pending.id}/approve`, { evidence: pending.evidence });
  const approved = await running;
  expect(approved.succeeded, approved.log).toBe(true);
  const rows = [1, 2, 3].map((id) => ({ id, amount: id * 10 }));
  expect(await live()).toEqual(rows);
  expect(await api.get("/pipelines/orders/watermarks")).toMatchObject({ values: { last_id: 3 } });

  await warehouse.admin.sql("INSERT INTO raw.orders VALUES (4, 40)");
  const repeated = await run();
  expect(repeated.succeeded, repeated.log).toBe(true);
  expect(await live()).toEqual(rows);
  expect((await attempts()).map(({ key, attempt }) => [key, attempt])).toEqual(
    [1, 2, 3].map((attempt) => [pending.key, attempt]),
  );
  return newest();
}
