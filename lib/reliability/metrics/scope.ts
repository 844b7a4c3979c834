import { z } from "zod";
import { type Pipeline, Prisma } from "@/lib/generated/prisma/client";
import { invalid, notFound } from "@/lib/model/common/errors";
import { db } from "@/lib/platform/db/client";

/** `?from=&to=` with nothing filled in means the same as leaving them out. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional());

/** Postgres reads no earlier time in the form that JavaScript writes. */
export const FIRST_TIME = Date.parse("0001-01-01T00:00:00Z");

export const Moment = z
  .string()
  // An unescaped `+` in an offset reaches us as a space.
  .transform((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
  .pipe(
    z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
      error: "must be a time such as 2026-03-27T09:00:00Z, or a date",
    }),
  )
  .transform((text) => new Date(text))
  .refine((time) => time.getUTCFullYear() >= 1 && time.getUTCFullYear() <= 9999, "is out of range");

/** What a figure covers: `from` is inside the window, and `to` is outside it. */
export const Scope = z.object({
  from: optional(Moment),
  to: optional(Moment),
  pipeline: optional(z.string()),
  owner: optional(z.string()),
  tier: optional(z.coerce.number().int().min(0).max(9)),
  tag: optional(z.string()),
});
export type Scope = z.output<typeof Scope>;

export async function checkScope({ from, to, pipeline }: Scope): Promise<void> {
  if (from && to && from > to) throw invalid("`from` is later than `to`. Swap them.");
  if (pipeline && !(await db().pipeline.count({ where: { name: pipeline } }))) {
    throw notFound(`There is no pipeline named \`${pipeline}\`.`);
  }
}

/** The same pipelines, at any time. */
export const timeless = ({ pipeline, owner, tier, tag }: Scope): Scope => ({ pipeline, owner, tier, tag });

/** When a state is measured: at the window's end, or now if that is sooner. A window yet to begin has none. */
export function endOf({ from, to }: Pick<Scope, "from" | "to">, now: Date): Date | undefined {
  if (from && from > now) return undefined;
  return to && to < now ? to : now;
}

/** Defines `moments`: each `time`, with its place among them as `moment`, from 0. */
export const momentsSql = (moments: Date[]): Prisma.Sql => Prisma.sql`moments AS (
  SELECT time, number::int - 1 AS moment
  FROM unnest(${moments.map((time) => time.toISOString())}::timestamptz[]) WITH ORDINALITY AS given (time, number))`;

export function pipelinesIn({ pipeline, owner, tier, tag }: Scope): Promise<Pipeline[]> {
  return db().pipeline.findMany({
    where: { name: pipeline, owner, tier, tags: tag === undefined ? undefined : { has: tag } },
    orderBy: { name: "asc" },
  });
}

/** A condition on any rows that have `at` and `pipeline`. */
export function inScope({ from, to, pipeline, owner, tier, tag }: Scope): Prisma.Sql {
  const whose = (condition: Prisma.Sql) =>
    Prisma.sql`pipeline IN (SELECT name FROM pipelines WHERE ${condition})`;
  const conditions = [
    from && Prisma.sql`at >= ${from}`,
    to && Prisma.sql`at < ${to}`,
    pipeline && Prisma.sql`pipeline = ${pipeline}`,
    owner && whose(Prisma.sql`owner = ${owner}`),
    tier !== undefined && whose(Prisma.sql`tier = ${tier}`),
    tag && whose(Prisma.sql`${tag} = ANY(tags)`),
  ].filter((condition) => typeof condition === "object");
  return conditions.length > 0 ? Prisma.join(conditions, " AND ") : Prisma.sql`true`;
}
