import { Prisma } from "@/lib/generated/prisma/client";
import { type Scope, schemasOf, tableOf } from "@/lib/model/pipelines/table-id";

// Publishes with different targets can share a schema, and a table then has another id in each. These find the
// publishes or operations that meet in a schema, where `table_id` and `table_of` translate between ids and tables.

/** Some schemas of one store. */
export type Target = Scope & { storeName: string };

/** For the publishes or operations that have any of these schemas. */
export function touching(place: Target) {
  const schemas = schemasOf(place);
  return { storeName: place.storeName, OR: [{ target: { in: schemas } }, { schemas: { hasSome: schemas } }] };
}

/** The same in SQL, in a form that the indexes serve. */
export function touchingSql(place: Target): Prisma.Sql {
  const schemas = schemasOf(place);
  return Prisma.sql`store = ${place.storeName}
    AND (target = ANY(${schemas}::text[]) OR schemas <> '{}' AND schemas && ${schemas}::text[])`;
}

/** A relation `wanted (id, schema, name)` of the tables that have these ids. */
export function wantedSql(scope: Scope, ids: readonly string[]): Prisma.Sql {
  const tables = ids.map((id) => tableOf(scope, id));
  const [schemas, names] = [tables.map(({ schema }) => schema), tables.map(({ name }) => name)];
  return Prisma.sql`unnest(${ids}::text[], ${schemas}::text[], ${names}::text[]) AS wanted (id, schema, name)`;
}

/** The id of the table `wanted` in the publish or operation `one`. */
export const WANTED_ID = Prisma.sql`table_id(one.target, one.schemas, wanted.schema, wanted.name)`;

/** The newest row `one` in `wanted.schema` that meets a condition. Each half walks an index, and stops at its first. */
export function newestSql(
  of: "publishes" | "operations",
  storeName: string,
  condition: Prisma.Sql,
): Prisma.Sql {
  const newest = Prisma.raw(`ORDER BY ${of === "publishes" ? "live_seq" : "seq"} DESC LIMIT 1`);
  const rows = Prisma.sql`SELECT * FROM ${Prisma.raw(of)} one WHERE store = ${storeName} AND ${condition}`;
  return Prisma.sql`LATERAL (
    (${rows} AND target = wanted.schema ${newest})
    UNION ALL (${rows} AND schemas <> '{}' AND wanted.schema = ANY(schemas) ${newest}) ${newest})`;
}
