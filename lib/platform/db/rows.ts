import { Prisma } from "@/lib/generated/prisma/client";

type Cell = string | number | boolean | undefined;

const quoted = (text: Cell): string => `"${String(text).replace(/["\\]/g, "\\$&")}"`;

/** A Postgres array, as text. Only free text needs quotes, so the rest must be ids, numbers or plain words. */
function arrayText(cells: readonly Cell[], type: string): string {
  const isFree = type === "text" || type === "jsonb";
  return `{${cells.map((cell) => (cell === undefined ? "NULL" : isFree ? quoted(cell) : cell)).join(",")}}`;
}

/**
 * Any number of rows for use in FROM, under the name `r`. `types` names the fields to send, with their SQL types.
 * They travel as one array for each column, which Postgres reads several times faster than JSON.
 */
export function rows<Field extends string>(
  values: Iterable<{ [Name in NoInfer<Field>]?: Cell }>,
  types: Record<Field, string>,
): Prisma.Sql {
  const all = [...values];
  const fields = Object.keys(types) as Field[];
  const arrays = fields.map((field) => {
    const text = arrayText(
      all.map((row) => row[field]),
      types[field],
    );
    return Prisma.sql`${text}::text::${Prisma.raw(types[field])}[]`;
  });
  return Prisma.sql`unnest(${Prisma.join(arrays)}) AS r(${Prisma.raw(fields.map((field) => `"${field}"`).join())})`;
}
