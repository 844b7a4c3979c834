import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db";
import { checkScope, inScope, type Scope, timeless } from "./scope";
import {
  ACKNOWLEDGED_INCIDENTS,
  COUNTED_RESULTS,
  ENDED_INCIDENTS,
  FIRST_AUDITS,
  OPEN_INCIDENTS,
} from "./sources";
import type { Figures, Mttr, PipelineReliability, Rate, ReliabilityView } from "./views";

const NO_RATE: Rate = { passed: 0, total: 0 };
const NO_MTTR: Mttr = { meanSeconds: null, medianSeconds: null, p90Seconds: null, count: 0 };

const RATE = Prisma.sql`count(*) FILTER (WHERE passed)::int AS passed, count(*)::int AS total`;
const lengths = (column: string) =>
  Prisma.raw(`
    avg(${column}) AS "meanSeconds",
    percentile_cont(0.5) WITHIN GROUP (ORDER BY ${column}) AS "medianSeconds",
    percentile_cont(0.9) WITHIN GROUP (ORDER BY ${column}) AS "p90Seconds",
    count(*)::int AS count`);
const COUNT = Prisma.sql`count(*)::int AS count`;

const EVERYTHING = Prisma.sql`''::text`;
const PIPELINE = Prisma.sql`pipeline`;

async function aggregate<Value>(columns: Prisma.Sql, source: Prisma.Sql, scope: Scope, group: Prisma.Sql) {
  const rows = await db().$queryRaw<({ label: string } & Value)[]>`
    SELECT ${group} AS label, ${columns} FROM ${source} source WHERE ${inScope(scope)} GROUP BY 1`;
  return new Map(rows.map(({ label, ...value }) => [label, value as Value]));
}

/** Groups by an expression over `at` and `pipeline`, and gives a way to look up each group's figures. */
export async function figuresBy(scope: Scope, group: Prisma.Sql): Promise<(label: string) => Figures> {
  await checkScope(scope);
  const [gate, checks, mttr, acknowledged] = await Promise.all([
    aggregate<Rate>(RATE, FIRST_AUDITS, scope, group),
    aggregate<Rate>(RATE, COUNTED_RESULTS, scope, group),
    aggregate<Mttr>(lengths("seconds"), ENDED_INCIDENTS, scope, group),
    aggregate<Mttr>(lengths("waited"), ACKNOWLEDGED_INCIDENTS, scope, group),
  ]);
  return (label) => ({
    gatePassRate: gate.get(label) ?? NO_RATE,
    checkPassRate: checks.get(label) ?? NO_RATE,
    mttr: mttr.get(label) ?? NO_MTTR,
    timeToAcknowledge: acknowledged.get(label) ?? NO_MTTR,
  });
}

async function reliabilityBy(scope: Scope, group: Prisma.Sql): Promise<(label: string) => ReliabilityView> {
  const [figures, open] = await Promise.all([
    figuresBy(scope, group),
    aggregate<{ count: number }>(COUNT, OPEN_INCIDENTS, timeless(scope), group),
  ]);
  return (label) => ({ ...figures(label), openIncidents: open.get(label)?.count ?? 0 });
}

export async function getReliability(scope: Scope): Promise<ReliabilityView> {
  return (await reliabilityBy(scope, EVERYTHING))("");
}

export async function reliabilityByPipeline(scope: Scope): Promise<PipelineReliability[]> {
  const [of, pipelines] = await Promise.all([
    reliabilityBy(scope, PIPELINE),
    db().pipeline.findMany({
      where: { name: scope.pipeline },
      select: { name: true, owner: true, sample: true },
      orderBy: { name: "asc" },
    }),
  ]);
  return pipelines.map(({ name, owner, sample }) => ({ pipeline: name, owner, sample, ...of(name) }));
}
