import { brotliDecompressSync } from "node:zlib";
import { sql } from "./postgres";

/** The tables of a database in which some text occurs. The event log is searched unpacked. */
export async function tablesHolding(databaseUrl: string, text: string): Promise<string[]> {
  const holding = await sql<{ name: string }>(
    databaseUrl,
    `SELECT table_name AS name FROM information_schema.tables
     WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema')
       AND query_to_xml(
         format('SELECT 1 AS found FROM %I.%I t WHERE strpos(t::text, %L) > 0', table_schema, table_name, $1::text),
         false, true, '')::text LIKE '%found%'
     ORDER BY 1`,
    [text],
  );
  const chunks = await sql<{ body: Buffer }>(databaseUrl, "SELECT body FROM lineage_chunks");
  const isLogged = chunks.some(({ body }) => brotliDecompressSync(body).includes(text));
  return [...holding.map(({ name }) => name), ...(isLogged ? ["lineage_chunks"] : [])];
}
