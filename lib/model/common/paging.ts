import { z } from "zod";

export const MAX_PAGE_SIZE = 500;

export type Page<Item> = { items: Item[]; next: string | null };

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() });

export const PageQuery = z.object({
  cursor: z.string().max(2000).optional(),
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(MAX_PAGE_SIZE, `is past the page size limit of ${MAX_PAGE_SIZE}`)
    .default(50),
});
export type PageQuery = z.output<typeof PageQuery>;

/** For lists in the order of a serial number. */
export const SerialPageQuery = PageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,18}$/, "must be the `next` of an earlier page")
    .optional(),
});

/** `rows` was fetched with one more than `limit`, which tells whether another page follows. */
export function toPage<Row>(rows: Row[], limit: number, cursorOf: (row: Row) => string): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}
