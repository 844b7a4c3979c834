import { compact, isEqual } from "es-toolkit";
import { mapFewAtOnce } from "../../lake/concurrently";
import { sentenceOf } from "../../outcomes";
import { type Adapter, type Call, StatementFailed, type Step } from "../adapter";
import { SHARED_ROLE } from "../settings";
import { CATALOG_COMMITS, Catalog } from "./catalog";
import type { DatabricksConfig } from "./config";
import { declarationsOf } from "./declarations";
import { dialect, lexicon } from "./dialect";
import { TURN_TAKEN } from "./failure";
import { runStatement } from "./statement";

const NOTES = [
  "Databricks copies a table's files to seal it, and again to keep what a publish replaces.",
  "Whoever has a privilege on the whole catalog has it on branches and sealed versions too.",
];

const scriptOf = (steps: Step[]): string =>
  [
    "BEGIN ATOMIC",
    ...steps.map((step) =>
      typeof step === "string"
        ? `${step};`
        : `IF (${step.assert}) IS NOT TRUE THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '${TURN_TAKEN}'; END IF;`,
    ),
    "END",
  ].join("\n");

export function databricksAdapter(config: DatabricksConfig): Adapter {
  const catalog = new Catalog(config);
  const { table: qualified } = catalog;
  const { writerRole } = config;
  const execute = async (sql: string, call: Call) => void (await runStatement(config, sql, call));
  const self = async (call: Call) => (await catalog.rows("SELECT current_user()", call))[0]?.[0];
  async function grant(privileges: string, object: string, principals: (string | undefined)[], call: Call) {
    for (const principal of compact(principals))
      await execute(`GRANT ${privileges} ON ${object} TO ${dialect.identifier(principal)}`, call);
  }
  // Without the mapping, a column can be neither renamed nor dropped.
  const properties = [
    "'delta.columnMapping.mode' = 'name'",
    ...(config.publishBy === "rewrite" ? [CATALOG_COMMITS] : []),
  ];

  const adapter: Adapter = {
    title: "Databricks",
    settings: config,
    dialect,
    lexicon,
    database: config.catalog,
    qualified,
    notes: NOTES,
    canActAsWriter: Boolean(config.writerSecret),
    dataset: (schema, name) => ({
      namespace: `databricks://${config.host}`,
      name: `${config.catalog}.${schema}.${name}`,
    }),

    run: (sql, call) => runStatement(config, sql, call),
    transaction: (steps, call) => execute(scriptOf(steps), call),

    schemas: async (call) =>
      (await catalog.rows(`SHOW SCHEMAS IN ${catalog.name()}`, call)).map(([name = ""]) => name),
    relations: (schema, call) => catalog.relations(schema, call),
    columns: (table, call) => catalog.columns(table, call),
    marks: (tables, call) => mapFewAtOnce(tables, (table) => catalog.mark(table, call)),
    guards: (table, call) => catalog.guards(table, call),
    schemaGuards: (schema, call) => catalog.policiesOn(`SCHEMA ${catalog.name(schema)}`, call),
    obstacles: (table, call) => catalog.obstacles(table, call),

    async createSchema(schema, use, call) {
      const object = `SCHEMA ${catalog.name(schema)}`;
      await execute(`CREATE SCHEMA IF NOT EXISTS ${catalog.name(schema)}`, call);
      if (use === "version")
        await grant("USE SCHEMA, SELECT", object, [writerRole, config.reviewerRole], call);
      if (use !== "branch") return;
      await grant("USE SCHEMA, CREATE TABLE", object, [writerRole], call);
      // A schema's owner has no right to the tables that others make in it.
      await grant("SELECT, MODIFY", object, [writerRole, await self(call)], call);
    },
    dropSchema: (schema, call) => execute(`DROP SCHEMA IF EXISTS ${catalog.name(schema)} CASCADE`, call),
    async createTable(table, query, call, like) {
      const form = `USING DELTA ${like ? await catalog.layout(like, call) : ""} TBLPROPERTIES (${properties})`;
      await execute(`CREATE TABLE IF NOT EXISTS ${qualified(table)} ${form} AS ${query}`, call);
    },
    // A shallow clone breaks when its source is dropped, and cannot be cloned again.
    async clone(from, to, use, call) {
      await execute(`CREATE TABLE IF NOT EXISTS ${qualified(to)} DEEP CLONE ${qualified(from)}`, call);
      if (use === "branch") await grant("MANAGE", `TABLE ${qualified(to)}`, [writerRole], call);
    },
    async replace(live, source, call) {
      const [to, from] = [qualified(live), qualified(source)];
      const isSameShape = isEqual(await catalog.columns(live, call), await catalog.columns(source, call));
      await execute(
        isSameShape
          ? `INSERT OVERWRITE ${to} SELECT * FROM ${from}`
          : `CREATE OR REPLACE TABLE ${to} DEEP CLONE ${from}`,
        call,
      );
    },

    declarations: declarationsOf(catalog),

    async test(call) {
      const toMake = (privileges: string, principal = "") =>
        `GRANT ${privileges} ON CATALOG ${catalog.name()} TO ${dialect.identifier(principal)};`;
      const needs = (fix: string, work: Promise<unknown>) =>
        work.then(
          () => [],
          (error: unknown) => [
            { message: sentenceOf(error), ...(error instanceof StatementFailed && { fix }) },
          ],
        );
      const principal = await self(call);
      if (writerRole.toLowerCase() === principal?.toLowerCase()) return [SHARED_ROLE];
      const own = toMake("USE CATALOG, CREATE SCHEMA", principal);
      return [
        ...(await needs(own, adapter.createSchema("tidegate", "private", call))),
        ...(adapter.canActAsWriter
          ? await needs(toMake("USE CATALOG", writerRole), adapter.schemas({ ...call, asWriter: true }))
          : []),
      ];
    },
    trials: {
      reader: () => "account users",
      async protect(table, call) {
        const filter = catalog.name(table.schema, "every_row");
        await execute(`CREATE FUNCTION ${filter} (id bigint) RETURNS boolean RETURN true`, call);
        await execute(`ALTER TABLE ${qualified(table)} SET ROW FILTER ${filter} ON (id)`, call);
        return undefined;
      },
      overrun: (_, call) =>
        execute("SELECT max(sha2(CAST(id AS string), 256)) FROM range(0, 10000000000, 1, 1)", call),
    },
  };
  return adapter;
}
