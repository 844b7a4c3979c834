import { Prisma } from "@/lib/generated/prisma/client";
import type { Figures, Headlines, Lengths, Rate } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import { inScope, type Scope, timeless } from "./scope";
import {
  ACKNOWLEDGED_INCIDENTS,
  BAD_LOADS,
  ENDED_INCIDENTS,
  EXPOSURES,
  FIRST_AUDITS,
  OPEN_INCIDENTS,
  PUBLISHED,
} from "./sources";
import { talliedResults } from "./tallies";

/** `label` numbers each row's group, from its `at` and `pipeline` and whatever `join` adds. `cut` is a time at which it changes, other than a midnight. */
export type Grouping = { label: Prisma.Sql; join?: Prisma.Sql; cut?: Date };

export const EVERYTHING: Grouping = { label: Prisma.sql`0` };

type Lookup<Value> = (grouping: Grouping, label: number) => Value;

export type StateName = "freshness" | "coverage" | "hygiene";
export type EventFigures = Omit<Figures, StateName>;

const NO_RATE: Rate = { passed: 0, total: 0 };
const NO_LENGTHS: Lengths = { meanSeconds: null, medianSeconds: null, p90Seconds: null, count: 0 };
const NO_SPLIT = { writeSeconds: null, auditSeconds: null, waitSeconds: null, applySeconds: null };

const RATE = Prisma.sql`count(*) FILTER (WHERE passed)::int AS passed, count(*)::int AS total`;

const TALLIED_RATE = Prisma.sql`sum(passed)::int AS passed, sum(total)::int AS total`;

const lengths = (column: string) =>
  Prisma.raw(`
    avg(${column}) AS "meanSeconds",
    percentile_cont(0.5) WITHIN GROUP (ORDER BY ${column}) AS "medianSeconds",
    percentile_cont(0.9) WITHIN GROUP (ORDER BY ${column}) AS "p90Seconds",
    count(*)::int AS count`);

const TIME_TO_PUBLISH = Prisma.sql`${lengths("seconds")}, avg(write) AS "writeSeconds",
  avg(audit) AS "auditSeconds", avg(wait) AS "waitSeconds", avg(apply) AS "applySeconds"`;
const EXPOSURE = Prisma.sql`sum(seconds) AS "totalSeconds", count(*)::int AS count`;
const STOPPED_OR_NOT = Prisma.sql`count(*) FILTER (WHERE stopped)::int AS stopped,
  count(*) FILTER (WHERE NOT stopped)::int AS "gotThrough"`;

/** Reads a source once, however many ways its rows are grouped. A group with no rows has `nothing`. */
const measurer =
  (scope: Scope, groupings: Grouping[]) =>
  async <Value>(columns: Prisma.Sql, source: Prisma.Sql, nothing: Value): Promise<Lookup<Value>> => {
    const ways = groupings.map(
      ({ label, join = Prisma.empty }, way) =>
        Prisma.sql`SELECT ${way}::int AS way, (${label})::int AS label, ${columns} FROM source ${join} GROUP BY 2`,
    );
    const rows = await db().$queryRaw<({ way: number; label: number } & Value)[]>`
      WITH source AS (SELECT * FROM ${source} source WHERE ${inScope(scope)}) ${Prisma.join(ways, " UNION ALL ")}`;
    const values = new Map(rows.map(({ way, label, ...value }) => [`${way} ${label}`, value as Value]));
    return (grouping, label) => values.get(`${groupings.indexOf(grouping)} ${label}`) ?? nothing;
  };

export async function measureHeadlines(scope: Scope, groupings: Grouping[]): Promise<Lookup<Headlines>> {
  const measure = measurer(scope, groupings);
  const cuts = [scope.from, scope.to, ...groupings.map(({ cut }) => cut)];
  const [gate, checks, mttr, acknowledged] = await Promise.all([
    measure(RATE, FIRST_AUDITS, NO_RATE),
    measure(TALLIED_RATE, talliedResults(cuts), NO_RATE),
    measure(lengths("seconds"), ENDED_INCIDENTS, NO_LENGTHS),
    measure(lengths("waited"), ACKNOWLEDGED_INCIDENTS, NO_LENGTHS),
  ]);
  return (...group) => ({
    gatePassRate: gate(...group),
    checkPassRate: checks(...group),
    mttr: mttr(...group),
    timeToAcknowledge: acknowledged(...group),
  });
}

/** Measures what happened inside a window. */
export async function measureEvents(scope: Scope, groupings: Grouping[]): Promise<Lookup<EventFigures>> {
  const measure = measurer(scope, groupings);
  const [headlines, published, exposure, badLoads] = await Promise.all([
    measureHeadlines(scope, groupings),
    measure<Figures["timeToPublish"]>(TIME_TO_PUBLISH, PUBLISHED, { ...NO_LENGTHS, ...NO_SPLIT }),
    measure<Figures["exposure"]>(EXPOSURE, EXPOSURES, { totalSeconds: null, count: 0 }),
    measure(STOPPED_OR_NOT, BAD_LOADS, { stopped: 0, gotThrough: 0 }),
  ]);
  return (...group) => ({
    ...headlines(...group),
    timeToPublish: published(...group),
    exposure: exposure(...group),
    badLoads: badLoads(...group),
  });
}

/** Those that are open now, whenever they began. */
export function countOpen(scope: Scope, groupings: Grouping[]): Promise<Lookup<{ openIncidents: number }>> {
  const count = Prisma.sql`count(*)::int AS "openIncidents"`;
  return measurer(timeless(scope), groupings)(count, OPEN_INCIDENTS, { openIncidents: 0 });
}
