import { sql } from "@/lib/testing/postgres";

/** Tidegate's own schemas, and the one for stored test failures, which are not published. */
const NOT_FOR_CONSUMERS = "^(pg_|information_schema$|tidegate|wap_|dbt_test__audit$)";

// A gated table is served through a view of its sealed version, whose kind counts.
const RELATIONS = `
  SELECT format('%I.%I', nspname, c.relname) AS name, obj_description(c.oid, 'pg_class') AS comment,
         coalesce((SELECT min(sealed.relkind::text) FROM pg_rewrite r
                   JOIN pg_depend d ON d.objid = r.oid AND d.classid = 'pg_rewrite'::regclass
                   JOIN pg_class sealed ON sealed.oid = d.refobjid AND sealed.relname = c.relname
                   WHERE r.ev_class = c.oid AND sealed.relnamespace::regnamespace::text LIKE 'tidegate\\_%'),
                  c.relkind::text) AS kind,
         (SELECT json_object_agg(attname, ARRAY[format_type(atttypid, atttypmod), col_description(c.oid, attnum)])
          FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
         ARRAY(SELECT role FROM unnest($2::text[]) role
               WHERE has_schema_privilege(role, n.oid, 'USAGE') AND has_table_privilege(role, c.oid, 'SELECT')) AS readers
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE nspname !~ $1 AND c.relkind IN ('r', 'p', 'v', 'm')`;

export type Relation = {
  kind: string;
  comment: string | null;
  columns: object;
  readers: string[];
  rows: object[];
};
export type Seen = { schemas: string[]; relations: Record<string, Relation> };

/** All that consumers have in a database. Each relation is read as its first reader, if it has one. */
export async function seenIn(adminUrl: string, roles: string[]): Promise<Seen> {
  const schemas = await sql<{ nspname: string }>(
    adminUrl,
    "SELECT nspname FROM pg_namespace WHERE nspname !~ $1 ORDER BY 1",
    [NOT_FOR_CONSUMERS],
  );
  const relations: Seen["relations"] = {};
  for (const { name, ...relation } of await sql<Relation & { name: string }>(adminUrl, RELATIONS, [
    NOT_FOR_CONSUMERS,
    roles,
  ])) {
    const query = `SET ROLE ${relation.readers[0] ?? "NONE"}; SELECT to_jsonb(t) AS row FROM ${name} t ORDER BY 1`;
    relations[name] = {
      ...relation,
      rows: (await sql<{ row: object }>(adminUrl, query)).map(({ row }) => row),
    };
  }
  return { schemas: schemas.map(({ nspname }) => nspname), relations };
}
