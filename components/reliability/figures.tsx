"use client";

import clsx from "clsx";
import { Card } from "@/components/ui/card";
import { formatDuration, formatNumber, formatPercent, plural } from "@/components/ui/format";
import { QueryState } from "@/components/ui/query-state";
import {
  type DayView,
  type Mttr,
  type Rate,
  type ReliabilityView,
  type Scope,
  useReliabilityByDay,
} from "@/lib/client/reliability";
import { type Chart, DailyChart } from "./daily-chart";
import { type Rows, RowsLink } from "./links";

export const formatRate = ({ passed, total }: Rate): string => formatPercent(passed, total);
export const formatLength = (seconds: number | null): string =>
  seconds === null ? "no data" : formatDuration(seconds);

const share = ({ passed, total }: Rate, noun: string) => `${formatNumber(passed)} of ${plural(total, noun)}`;

function rateChart(noun: string, title: string, rateOf: (day: DayView) => Rate): Chart {
  return {
    title,
    series: [
      { label: "Passed", color: "var(--color-success-solid)", value: (day) => rateOf(day).passed },
      {
        label: "Did not pass",
        color: "var(--color-danger)",
        value: (day) => rateOf(day).total - rateOf(day).passed,
      },
    ],
    describe: (day) =>
      rateOf(day).total ? `${formatRate(rateOf(day))}, ${share(rateOf(day), noun)}` : "no data",
  };
}

function mttrChart({ meanSeconds }: Mttr): Chart {
  const [unit, secondsInUnit] =
    (meanSeconds ?? 0) < 3600 ? (["minutes", 60] as const) : (["hours", 3600] as const);
  return {
    title: `Mean ${unit} to recover, by the day of recovery`,
    series: [
      {
        label: "MTTR",
        color: "var(--color-accent-solid)",
        value: ({ mttr }) => (mttr.meanSeconds === null ? null : mttr.meanSeconds / secondsInUnit),
      },
    ],
    describe: ({ mttr }) =>
      mttr.count ? `${formatLength(mttr.meanSeconds)}, ${plural(mttr.count, "incident")}` : "no data",
  };
}

type FigureProps = {
  name: string;
  value: string;
  count: number;
  basis: string;
  note: string;
  rows: Rows;
  chart: Chart;
  scope: Scope;
};

function Figure({ name, value, count, basis, note, rows, chart, scope }: FigureProps) {
  const days = useReliabilityByDay(scope);
  return (
    <Card role="group" aria-label={name} className="flex flex-col p-4">
      <h3 className="font-medium text-muted">{name}</h3>
      <p className={clsx("my-1 font-semibold text-3xl tabular-nums tracking-tight", !count && "text-muted")}>
        {value}
      </p>
      <RowsLink rows={rows} className="link self-start">
        {basis}
      </RowsLink>
      <p className="mt-1 flex-1 text-muted text-xs">{note}</p>
      {count > 0 && (
        <div className="mt-4">
          <QueryState query={days}>{({ items }) => <DailyChart chart={chart} days={items} />}</QueryState>
        </div>
      )}
    </Card>
  );
}

export function Figures({ figures, scope }: { figures: ReliabilityView; scope: Scope }) {
  const { gatePassRate, checkPassRate, mttr } = figures;
  return (
    <div className="grid gap-4 lg:grid-cols-3">
      <Figure
        name="Gate pass rate"
        value={formatRate(gatePassRate)}
        count={gatePassRate.total}
        basis={`${share(gatePassRate, "key")} passed their first audit`}
        note="Retries and waivers do not raise it."
        rows="keys"
        chart={rateChart("key", "Keys a day", (day) => day.gatePassRate)}
        scope={scope}
      />
      <Figure
        name="Check pass rate"
        value={formatRate(checkPassRate)}
        count={checkPassRate.total}
        basis={`${share(checkPassRate, "result")} passed`}
        note="Warnings and errors count against it."
        rows="results"
        chart={rateChart("result", "Results a day", (day) => day.checkPassRate)}
        scope={scope}
      />
      <Figure
        name="MTTR"
        value={formatLength(mttr.meanSeconds)}
        count={mttr.count}
        basis={`${plural(mttr.count, "incident")} ended`}
        note={
          mttr.count
            ? `Mean time to recover. Median ${formatLength(mttr.medianSeconds)}, p90 ${formatLength(mttr.p90Seconds)}.`
            : "Mean time to recover, from a failure to the recovery."
        }
        rows="incidents"
        chart={mttrChart(mttr)}
        scope={scope}
      />
    </div>
  );
}
