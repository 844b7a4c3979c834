import type { Change } from "../../store";
import { type Session, selectValues } from "../connection";

/** Statements that put the writer's comments on the stable views, where those have none of their own. */
export function commentViews(session: Session, { target, version, tables }: Change): Promise<string[]> {
  return selectValues(
    session,
    `WITH comment AS (
       SELECT n.nspname AS schema, c.relname AS name, coalesce(a.attname, '') AS column_name, d.description
       FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
       JOIN pg_description d ON (d.classoid, d.objoid) = ('pg_class'::regclass, c.oid)
       LEFT JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.oid, d.objsubid)
       WHERE n.nspname IN ($1, $2) AND c.relname = ANY($3)
     )
     SELECT CASE column_name WHEN '' THEN format('COMMENT ON VIEW %I.%I IS %L', $1, name, description)
            ELSE format('COMMENT ON COLUMN %I.%I.%I IS %L', $1, name, column_name, description) END AS sql
     FROM comment
     WHERE schema = $2 AND (name, column_name) NOT IN (SELECT name, column_name FROM comment WHERE schema = $1)`,
    [target, version.id, tables.map(({ name }) => name)],
  );
}
