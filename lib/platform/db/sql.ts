import type pg from "pg";

/** For work that runs both in Prisma's transactions and in a migration, which has only a connection. */
export type Sql = { $queryRawUnsafe<Rows>(text: string, ...values: unknown[]): Promise<Rows> };

export const sqlOf = (client: pg.ClientBase): Sql => ({
  $queryRawUnsafe: async <Rows>(text: string, ...values: unknown[]) =>
    (await client.query(text, values)).rows as Rows,
});

/** The rows of a query, a bounded number at a time, within a transaction. Pages of two queries cannot be mixed. */
export async function* pagesOf<Row>(
  sql: Sql,
  size: number,
  query: string,
  ...values: unknown[]
): AsyncGenerator<Row[]> {
  await sql.$queryRawUnsafe(`DECLARE pages NO SCROLL CURSOR FOR ${query}`, ...values);
  for (;;) {
    const rows = await sql.$queryRawUnsafe<Row[]>(`FETCH ${size} FROM pages`);
    if (rows.length === 0) break;
    yield rows;
  }
  await sql.$queryRawUnsafe("CLOSE pages");
}

/** Where the column is not itself text, `read` is SQL for the text in it, and `write` puts `changed` back. */
export type TextColumn = { table: string; column: string; read?: string; write?: string };

const TEXTS_PER_PAGE = 500;

/** Passes a column's texts through `change`, in the rows that meet `where`. */
export async function rewriteTexts(
  sql: Sql,
  { table, column, read = column, write = "changed" }: TextColumn,
  change: (text: string) => string,
  where = "true",
  ...values: unknown[]
): Promise<void> {
  const query = `SELECT ctid::text AS place, ${read} AS text FROM ${table} WHERE ${read} IS NOT NULL AND ${where} FOR UPDATE`;
  for await (const rows of pagesOf<{ place: string; text: string }>(sql, TEXTS_PER_PAGE, query, ...values)) {
    const changes = rows.flatMap(({ place, text }) => {
      const changed = change(text);
      return changed === text ? [] : [{ place, changed }];
    });
    if (changes.length === 0) continue;
    await sql.$queryRawUnsafe(
      `UPDATE ${table} SET ${column} = ${write}
       FROM json_to_recordset($1::text::json) AS given(place tid, changed text)
       WHERE ${table}.ctid = place AND ${table}.ctid = ANY($2::text[]::tid[])`,
      JSON.stringify(changes),
      changes.map(({ place }) => place),
    );
  }
}
