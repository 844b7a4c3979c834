import type { DuckDBInstance } from "@duckdb/node-api";
import { listNames } from "@/lib/model/common/text";
import { notOneQuery } from "../limits";
import { loadDuckDb, NO_EXTENSIONS } from "./session";

/** The others read files, change settings, or run SQL that is hidden in a string. */
const TABLE_FUNCTIONS = ["unnest", "range", "generate_series", "json_each", "json_tree"];

/** What we look at in DuckDB's syntax tree. */
type Node = {
  type?: unknown;
  catalog_name?: string;
  schema_name?: string;
  table_name?: string;
  function?: { function_name?: string };
  cte_name?: string;
  cte_map?: { map: { key: string; value: unknown }[] };
};

type Parsed = { error: boolean; error_type?: string; error_message?: string; statements?: unknown[] };

let parser: Promise<DuckDBInstance> | undefined;

async function parse(sql: string): Promise<Parsed> {
  parser ??= loadDuckDb().then(({ DuckDBInstance }) =>
    DuckDBInstance.create(":memory:", { ...NO_EXTENSIONS, threads: "1", enable_external_access: "false" }),
  );
  const connection = await (await parser).connect();
  try {
    const reply = await connection.runAndReadAll("SELECT json_serialize_sql($1::varchar)", [sql]);
    // A constant beyond a double's range is written as a bare word, which JSON lacks.
    const json = String(reply.getRows()[0]?.[0]).replace(/(?<=[^\\]"value":)-?(Infinity|NaN)\b/g, "null");
    return JSON.parse(json);
  } finally {
    connection.closeSync();
  }
}

function* tablesIn(value: unknown, outer: string[]): Generator<string[]> {
  if (typeof value !== "object" || value === null) return;
  const { cte_map, ...node } = value as Node;
  const defined = [...outer];
  for (const { key, value } of cte_map?.map ?? []) {
    yield* tablesIn(value, defined);
    defined.push(key.toLowerCase());
  }
  if (node.type === "RECURSIVE_CTE_NODE") defined.push(node.cte_name?.toLowerCase() ?? "");
  if (node.type === "TABLE_FUNCTION") {
    const name = node.function?.function_name?.toLowerCase() ?? "";
    if (!TABLE_FUNCTIONS.includes(name)) {
      throw new Error(`it may read tables, and ${listNames(TABLE_FUNCTIONS)}, but not \`${name}\``);
    }
  }
  if (node.type === "BASE_TABLE") {
    const parts = [node.catalog_name, node.schema_name, node.table_name].flatMap((part) => part || []);
    if (parts.length > 1 || !defined.includes(parts[0]?.toLowerCase() ?? "")) yield parts;
  }
  for (const child of Object.values(node)) yield* tablesIn(child, defined);
}

/** The tables that a statement names, each as the parts of its name. Throws unless it is one query. */
export async function tablesNamedIn(sql: string): Promise<string[][]> {
  if (sql.includes("\0")) throw new Error("it holds a NUL character");
  const { error_type, error_message, statements } = await parse(sql);
  if (error_type === "parser") throw new Error(error_message);
  if (statements?.length !== 1) throw notOneQuery();
  const named = [...tablesIn(statements, [])];
  return [...new Map(named.map((parts) => [JSON.stringify(parts).toLowerCase(), parts])).values()];
}
