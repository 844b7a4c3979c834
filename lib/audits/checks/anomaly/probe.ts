import type { CheckOf } from "@/lib/model/pipelines/checks";
import { amount, type Finding, type Probe, passIf, percent, type Scope } from "../probes/probe";
import { DAYS_TO_LEARN, expectedBand, type PastValue } from "./band";

const DAYS_SHOWN = 28;

/** What is measured. A check's history follows this, and so survives a change of its name. */
export type Series = { metric: CheckOf<"anomaly">["metric"]; column: string | null; where: string | null };

/** A series' value on each earlier day with a publish, oldest first. */
export type History = (table: string, series: Series) => Promise<PastValue[]>;

function judgeValue(series: Series, value: number, past: PastValue[]): Finding {
  const { metric, column } = series;
  const isRate = metric === "null_rate";
  const show = (figure: number): string => (isRate ? percent(figure) : amount(Math.round(figure)));
  const stated = `The ${metric.replace("_", " ")}${column ? ` of \`${column}\`` : ""} is ${show(value)}`;
  const band = expectedBand(past, isRate ? "rate" : "count");
  const anomaly = { series, band, history: past.slice(-DAYS_SHOWN) };
  if (!band) {
    const message = `${stated}. Learning: it has ${past.length} of the ${DAYS_TO_LEARN} days of published history that it needs.`;
    return { outcome: "learning", value, anomaly, message };
  }
  const message = `${stated}; its history suggests ${show(band.low)} to ${show(band.high)}.`;
  return { outcome: passIf(value >= band.low && value <= band.high), value, anomaly, message };
}

export function anomaly(check: CheckOf<"anomaly">, scope: Scope, history: History): Probe {
  const { metric, column = null, where = null } = check;
  const counter = metric === "distinct_count" ? "count_distinct" : "count";
  const series = { metric, column, where };
  return {
    measures: [column ? scope.measure(scope.aggregate(counter, scope.column(column))) : scope.rowCount],
    async judge([measured], rows) {
      const count = Number(measured);
      const value = metric === "null_rate" ? (rows - count) / Math.max(rows, 1) : count;
      return judgeValue(series, value, await history(scope.table, series));
    },
  };
}
