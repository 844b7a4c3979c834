import { compact, uniq } from "es-toolkit";
import type { Figures, TableCoverage } from "@/lib/model/reliability/metrics";
import { databaseNow, db } from "@/lib/platform/db/client";
import { coverageAt } from "./coverage";
import type { Defined } from "./defined";
import type { StateName } from "./events";
import { freshnessAt, type Lag } from "./freshness";
import { type Leftovers, leftoversAt, measureHygiene } from "./hygiene";
import { endOf, type Scope } from "./scope";

// Most figures count events inside a window. Freshness, coverage and hygiene are states, measured at its end.

export type State = { lags: Lag[]; tables: TableCoverage[]; leftovers: Leftovers[] };

/** The state at the end of each window. One that is yet to begin has an empty one. */
export async function statesAt(scope: Scope, pipelines: Defined[], windows: Scope[]): Promise<State[]> {
  const now = await databaseNow(db());
  const ends = windows.map((window) => endOf(window, now));
  const times = uniq(compact(ends).map(Number)).sort((a, b) => a - b);
  if (times.length === 0) return windows.map(() => NO_STATE);
  const moments = times.map((time) => new Date(time));
  const [lags, tables, leftovers] = await Promise.all([
    freshnessAt(pipelines, moments),
    coverageAt(scope, pipelines, moments),
    leftoversAt(pipelines, moments, now),
  ]);
  return ends
    .map((end) => times.indexOf(Number(end)))
    .map((at) => ({ lags: lags[at] ?? [], tables: tables[at] ?? [], leftovers: leftovers[at] ?? [] }));
}

export const NO_STATE: State = { lags: [], tables: [], leftovers: [] };

export function measureState({ lags, tables, leftovers } = NO_STATE): Pick<Figures, StateName> {
  const limited = lags.filter(({ limitSeconds }) => limitSeconds !== null);
  return {
    freshness: {
      onTime: limited.filter(({ late }) => !late).length,
      total: limited.length,
      maxLagSeconds: limited.length > 0 ? Math.max(...limited.map(({ lagSeconds }) => lagSeconds)) : null,
    },
    coverage: { covered: tables.filter(({ covered }) => covered).length, total: tables.length },
    hygiene: measureHygiene(leftovers),
  };
}
