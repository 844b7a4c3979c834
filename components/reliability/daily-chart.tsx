import { useRouter, useSearchParams } from "next/navigation";
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { AXIS, ChartTip, GRID } from "@/components/ui/chart";
import { queryString } from "@/lib/client/http";
import { formatDay } from "./window";

export type Series<Day> = { label: string; color: string; value: (day: Day) => number | null };

export type Chart<Day> = {
  title: string;
  /** Stacked, from the bottom. */
  series: Series<Day>[];
  /** Its values are whole numbers. */
  counts?: boolean;
  describe: (day: Day) => string;
};

/** A bar for each day. Choosing one opens the Reliability page on that day. */
export function DailyChart<Day>({ chart, days }: { chart: Chart<Day>; days: (Day & { day: string })[] }) {
  const { title, series, describe } = chart;
  const [router, search] = [useRouter(), useSearchParams()];
  const nameOf = (day: string) => formatDay(day, days.length > 366);
  const open = (day: string) =>
    router.push(
      `/reliability${queryString({ ...Object.fromEntries(search), days: null, from: day, to: day })}`,
    );
  return (
    <figure>
      <ResponsiveContainer height={112}>
        <BarChart data={days} title={title} barCategoryGap="15%" margin={{ top: 6, right: 4 }}>
          <CartesianGrid {...GRID} />
          <XAxis dataKey="day" tickFormatter={nameOf} {...AXIS} minTickGap={32} />
          <YAxis width="auto" {...AXIS} allowDecimals={!chart.counts} tickCount={4} interval={0} />
          <Tooltip
            cursor={{ fill: "var(--color-hover)" }}
            isAnimationActive={false}
            filterNull={false}
            content={({ label }) => {
              const day = days.find((candidate) => candidate.day === label);
              return (
                day && (
                  <ChartTip>
                    <span className="font-medium">{nameOf(day.day)}</span>: {describe(day)}
                  </ChartTip>
                )
              );
            }}
          />
          {series.map(({ label, color, value }) => (
            <Bar
              key={label}
              name={label}
              dataKey={value}
              stackId="day"
              fill={color}
              maxBarSize={28}
              cursor="pointer"
              isAnimationActive={false}
              onClick={({ payload }) => open(payload.day)}
            />
          ))}
        </BarChart>
      </ResponsiveContainer>
      <figcaption className="flex flex-wrap gap-x-3 text-muted text-xs">
        <span className="mr-auto">{title}</span>
        {series.length > 1 &&
          series.map(({ label, color }) => (
            <span key={label} className="flex items-center gap-1">
              <span aria-hidden className="size-2 rounded-xs" style={{ background: color }} />
              {label}
            </span>
          ))}
      </figcaption>
    </figure>
  );
}
