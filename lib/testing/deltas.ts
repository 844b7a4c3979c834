import pg from "pg";
import { onTestFinished } from "vitest";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { TestGate, TestPipeline } from "./gate";
import type { WarehouseRole } from "./warehouse";

export type TableInput = Omit<NonNullable<DefinitionInput["tables"]>[number], "name">;

export const rows = (columns: string, values: string, table = "orders") =>
  `CREATE TABLE ${table} (${columns}) AS VALUES ${values};`;

export const contents = async (pipeline: TestPipeline, table = "orders") =>
  (await pipeline.read(`SELECT t::text AS row FROM ${table} t ORDER BY 1`)).map(({ row }) => row);

export const blockers = ({ results }: PublishView) =>
  results
    .filter(({ blocks }) => blocks)
    .map(({ name, message }) => `${name}: ${message}`)
    .join("\n");

/** A pipeline that loads `orders` into a target that `sql` makes, as a team would have had it before the gate. */
export async function existingOrders(
  gate: TestGate,
  table: TableInput,
  sql: string,
  rest: Partial<DefinitionInput> = {},
): Promise<TestPipeline> {
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], ...table }], ...rest });
  await gate.warehouse.writer.sql(`CREATE SCHEMA ${pipeline.target}`);
  await pipeline.read(sql);
  return pipeline;
}

/** SQL for a row trigger on `orders`, with a function of the same name. */
export const trigger = (name: string, when: string, body: string) =>
  `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$;
   CREATE TRIGGER ${name} ${when} ON orders FOR EACH ROW EXECUTE FUNCTION ${name}();`;

/** Runs SQL in a transaction that stays open until it is committed, or the test ends. */
export async function leaveOpen(
  { url }: WarehouseRole,
  sql: string,
): Promise<{ commit(): Promise<unknown> }> {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN; ${sql}`);
  return { commit: () => client.query("COMMIT") };
}
