import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { AdoptionPlan } from "@/lib/model/stores/store";
import { withClient } from "@/lib/platform/db/connect";
import { orders, type TestPipeline, testPipeline } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import type { Warehouse } from "@/lib/testing/warehouse";
import { type Hosted, PASSWORD, startHosted } from "./hosted";

const tidegate = withTidegate();
const PRINTED_SQL = /\b(GRANT|ALTER ROLE|ALTER TABLE|CREATE ROLE) [^;]+;/g;

describe.each([15, 18])("on Postgres %i, as an admin who is no superuser", (major) => {
  let hosted: Hosted;
  beforeAll(async () => {
    hosted = await startHosted(major);
  });
  afterAll(() => hosted?.stop());

  async function createWarehouse(database: string, gate: string, writerRole: string) {
    const as = (role: string) => async (text: string) =>
      [await withClient(hosted.url(role, database), (client) => client.query(text))].flat().at(-1)?.rows;
    await withClient(hosted.url("admin", "postgres"), (client) =>
      client.query(`CREATE DATABASE ${database}`),
    );
    const store = `${database}_${major}`;
    const url = hosted.url(gate, database, `sslmode=verify-full&sslrootcert=${hosted.authority}`);

    /** Pastes whatever SQL an attempt prints, until it has no more complaints. Gives how often that took. */
    async function follow(attempt: () => Promise<string | undefined>): Promise<number> {
      for (let round = 0; round < 4; round++) {
        const complaint = await attempt();
        if (!complaint) return round;
        const printed = complaint.match(PRINTED_SQL) ?? expect.unreachable(complaint);
        await as("admin")(printed.join(" "));
      }
      return expect.unreachable(await attempt());
    }
    const save = async () => {
      const reply = await tidegate.api.call<{ error: { message: string } }>("PUT", `/stores/${store}`, {
        kind: "postgres",
        url,
        writerRole,
      });
      return reply.status === 200 ? undefined : reply.body.error.message;
    };
    const pipeline = (definition: object) =>
      testPipeline(tidegate.api, { writer: { sql: as(writerRole) } } as Warehouse, {
        store,
        target: "finance",
        ...definition,
      });
    return { as, follow, save, pipeline };
  }

  const obstacles = (pipeline: TestPipeline, sql: string) => async () => {
    const loaded = await pipeline.load(sql).catch((error: Error) => error.message);
    if (typeof loaded === "string") return loaded;
    const faults = loaded.results.flatMap(({ blocks, message }) => (blocks ? message : []));
    return loaded.state === "published" ? undefined : [loaded.verdict, ...faults].join("\n");
  };
  const login = (...roles: string[]) =>
    roles.map((role) => `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}';`).join("");

  test("the guide's SQL is all that a first publish needs", async () => {
    const { as, save, pipeline } = await createWarehouse("warehouse", "tidegate", "etl");
    const [, guide = ""] =
      /```sql\n(.+?)```/s.exec(readFileSync("docs/guides/hosted-postgres.md", "utf8")) ?? [];
    await as("admin")(guide.replace(/choose-\w+/g, PASSWORD));
    expect(await save()).toBeUndefined();
    await (await pipeline({})).publish(orders(1));
    expect(await as("etl")("TABLE finance.orders")).toEqual([{ id: 1 }]);
  });

  test("the admin's own role can be Tidegate's, with a writer that it made", async () => {
    const { as, follow, save, pipeline } = await createWarehouse("own", "admin", "loader");
    await as("admin")(login("loader"));
    expect(await follow(save)).toBe(1);
    const billing = await pipeline({});
    await billing.publish(orders(1));
    await billing.rollBack(await billing.publish(`CREATE VIEW orders AS SELECT 2 AS id`));
    expect(await billing.ids()).toEqual([1]);
  });

  test("every printed grant works, whoever owns the schema, the tables and the views on them", async () => {
    const { as, follow, save, pipeline } = await createWarehouse("shop", "gate", "writer");
    await as("admin")(
      `${login("gate", "writer", "app", "bi")} ALTER ROLE gate NOINHERIT; GRANT CREATE ON DATABASE shop TO app, bi`,
    );
    await as("app")(`
      CREATE SCHEMA finance; CREATE SCHEMA sales; GRANT USAGE, CREATE ON SCHEMA finance TO admin;
      GRANT USAGE ON SCHEMA finance, sales TO bi, writer;
      CREATE TABLE sales.orders (id int PRIMARY KEY); INSERT INTO sales.orders VALUES (1); GRANT SELECT ON sales.orders TO bi`);
    await as("admin")(
      "CREATE TABLE finance.orders AS SELECT 1 AS id, 'old' AS note; GRANT SELECT ON finance.orders TO bi",
    );
    await as("bi")("CREATE SCHEMA reports; CREATE VIEW reports.ids AS SELECT id FROM finance.orders");
    expect(await follow(save)).toBe(1);

    const upserts = await pipeline({
      target: "sales",
      approval: "auto",
      tables: [{ name: "orders", key: ["id"], load: "upsert" }],
    });
    expect(
      await follow(
        obstacles(upserts, "CREATE TABLE IF NOT EXISTS orders (id int); INSERT INTO orders VALUES (2)"),
      ),
    ).toBeGreaterThan(0);
    expect(await as("bi")("TABLE sales.orders ORDER BY id")).toEqual([{ id: 1 }, { id: 2 }]);

    const swaps = await pipeline({ approval: "auto", schemaChanges: "any" });
    const adopt = (dryRun: boolean) =>
      tidegate.api.post<AdoptionPlan>(`/pipelines/${swaps.name}/adopt`, { dryRun });
    const problems = async () =>
      (await adopt(true)).tables
        .flatMap((table) => table.problems.map(({ message, fix }) => fix ?? message))
        .join("\n");
    expect(await follow(problems)).toBeGreaterThan(0);
    await adopt(false);
    await follow(obstacles(swaps, orders(7)));
    expect(await as("bi")("TABLE reports.ids")).toEqual([{ id: 7 }]);
  });
});
