import { afterAll, beforeAll, expect, vi } from "vitest";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import { IN_PROGRESS } from "@/lib/model/publishes/states";
import { newId } from "@/lib/platform/ids";
import type { TestApi } from "./api";
import { createWarehouse, type Warehouse } from "./warehouse";

/** Drives one pipeline through the API, and reads its target as a consumer would. */
export type TestPipeline = {
  name: string;
  target: string;
  define(changes: Partial<DefinitionInput>): Promise<void>;
  open(key?: string, fresh?: boolean): Promise<PublishView>;
  /** Runs SQL as the writer, with the branch first in the search path. */
  write(publish: PublishView, sql: string): Promise<void>;
  /** Calls one of a publish's routes, and waits until Tidegate has done what follows from it. */
  act(publish: PublishView, action: string, body?: object): Promise<PublishView>;
  settled(publish: PublishView): Promise<PublishView>;
  /** Opens, writes and submits. */
  load(sql: string, key?: string): Promise<PublishView>;
  approve(publish: PublishView): Promise<PublishView>;
  rollBack(publish: PublishView): Promise<PublishView>;
  /** Loads, approves if that is needed, and fails unless it goes live. */
  publish(sql: string, key?: string): Promise<PublishView>;
  /** Runs SQL as the writer, with the target first in the search path. */
  read(sql: string): Promise<Record<string, unknown>[]>;
  /** The first column of a table's live rows, in order. */
  ids(table?: string): Promise<unknown[]>;
};

/** SQL that makes the table of the default definition. */
export const orders = (...ids: (number | null)[]): string =>
  `CREATE TABLE orders AS SELECT unnest(ARRAY[${ids.map(String)}]::int[]) AS id`;

/** A pipeline on store `warehouse` with a target of its own. By default it has one table, `orders`. */
export async function testPipeline(
  api: TestApi,
  warehouse: Warehouse,
  definition: Partial<DefinitionInput> = {},
): Promise<TestPipeline> {
  const name = definition.name ?? `pipeline_${newId()}`;
  const target = definition.target ?? `target_${newId()}`;
  const defaults = { name, store: "warehouse", target, tables: [{ name: "orders", key: ["id"] }] };
  const inSchema = (schema: string, sql: string) =>
    warehouse.writer.sql(`SET search_path = "${schema.replaceAll('"', '""')}", public; ${sql}`);

  const pipeline: TestPipeline = {
    name,
    target,
    define: (changes) => api.put(`/pipelines/${name}`, { ...defaults, ...definition, ...changes }),
    open: (key = newId(), fresh = false) => api.post(`/pipelines/${name}/publishes`, { key, fresh }),
    write: async ({ branch }, sql) => void (await inSchema(branch, sql)),
    async settled({ id }) {
      const show = async (): Promise<PublishView | false> => {
        const publish = await api.get<PublishView>(`/publishes/${id}?wait=5`);
        return !IN_PROGRESS.includes(publish.state) && publish.state !== "unknown" && publish;
      };
      return vi.waitUntil(show, { timeout: 90_000, interval: 200 });
    },
    act: async (publish, action, body) =>
      pipeline.settled(await api.post(`/publishes/${publish.id}/${action}`, body)),
    async load(sql, key) {
      const publish = await pipeline.open(key);
      await pipeline.write(publish, sql);
      return pipeline.act(publish, "submit");
    },
    approve: (publish) => pipeline.act(publish, "approve", { evidence: publish.evidence }),
    rollBack: (publish) => pipeline.act(publish, "rollback", { reason: "bad data" }),
    async publish(sql, key) {
      const loaded = await pipeline.load(sql, key);
      const done = loaded.state === "pending" ? await pipeline.approve(loaded) : loaded;
      const faults = done.results.filter(({ blocks }) => blocks).map(({ message }) => message);
      expect(done.state, [done.verdict, ...faults].join(" ")).toBe("published");
      return done;
    },
    read: (sql) => inSchema(target, sql),
    ids: async (table = "orders") =>
      (await pipeline.read(`SELECT * FROM ${table} ORDER BY 1`)).map((row) => Object.values(row)[0]),
  };
  await pipeline.define({});
  return pipeline;
}

export type TestGate = {
  warehouse: Warehouse;
  pipeline(definition?: Partial<DefinitionInput>): Promise<TestPipeline>;
};

/** Gives this test file a warehouse, saved as the store `warehouse`. Call it after `withTidegate()`. */
export function withWarehouse(tidegate: { api: TestApi }, settings: object = {}): TestGate {
  const gate = {
    pipeline: (definition) => testPipeline(tidegate.api, gate.warehouse, definition),
  } as TestGate;
  beforeAll(async () => {
    gate.warehouse = await createWarehouse();
    await tidegate.api.put("/stores/warehouse", { ...gate.warehouse.store, ...settings });
  });
  afterAll(() => gate.warehouse?.drop());
  return gate;
}
