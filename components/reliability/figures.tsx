import clsx from "clsx";
import { Card } from "@/components/ui/card";
import { Change } from "./change";
import { DailyChart } from "./daily-chart";
import { RowsLink } from "./links";
import type { Metric } from "./metrics";

type Periods<Source> = { figures: Source; before: Source; days: (Source & { day: string })[] };

export function FigureCard<Source>({
  metric,
  figures,
  before,
  days,
}: { metric: Metric<Source> } & Periods<NoInfer<Source>>) {
  const { number, text, basis, note } = metric.read(figures);
  function describe(day: Source): string {
    const reading = metric.read(day);
    return reading.number === null ? reading.text : `${reading.text}, ${reading.short}`;
  }
  return (
    <Card role="group" aria-label={metric.name} className="flex flex-col p-4">
      <h3 className="font-medium text-muted">{metric.name}</h3>
      <p className="my-1 flex flex-wrap items-baseline justify-between gap-x-3">
        <span
          className={clsx(
            "font-semibold text-3xl tabular-nums tracking-tight",
            number === null && "text-muted",
          )}
        >
          {text}
        </span>
        <Change metric={metric} now={figures} before={before} />
      </p>
      <RowsLink rows={metric.rows} className="link self-start">
        {basis}
      </RowsLink>
      <p className="mt-1 flex-1 text-muted text-xs">
        {metric.note} {note}
      </p>
      {number !== null && (
        <div className="mt-3">
          <DailyChart<Source> chart={{ ...metric.chart(days), describe }} days={days} />
        </div>
      )}
    </Card>
  );
}

/** Each metric of a window, beside that of the period before and its daily series. */
export function FigureCards<Source>({
  metrics,
  ...periods
}: { metrics: Metric<Source>[] } & Periods<NoInfer<Source>>) {
  return (
    <div className="grid gap-4 lg:grid-cols-3">
      {metrics.map((metric) => (
        <FigureCard key={metric.name} metric={metric} {...periods} />
      ))}
    </div>
  );
}
