"use client";

import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { setUrlParams } from "@/components/ui/url-state";
import type { DayView } from "@/lib/client/reliability";
import { formatDay } from "./window";

export type Series = { label: string; color: string; value: (day: DayView) => number | null };

export type Chart = {
  title: string;
  /** Stacked, from the bottom. */
  series: Series[];
  describe: (day: DayView) => string;
};

const TICK = { fill: "var(--color-muted)", fontSize: 11 };

/** A bar for each day. Choosing one narrows the page to that day. */
export function DailyChart({ chart, days }: { chart: Chart; days: DayView[] }) {
  const { title, series, describe } = chart;
  return (
    <figure>
      <ResponsiveContainer height={140}>
        <BarChart data={days} title={title} barCategoryGap="15%" margin={{ top: 6, right: 4 }}>
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            dataKey="day"
            tickFormatter={formatDay}
            tick={TICK}
            tickLine={false}
            axisLine={false}
            minTickGap={32}
          />
          <YAxis
            width="auto"
            tick={TICK}
            tickLine={false}
            axisLine={false}
            allowDecimals={false}
            tickCount={4}
          />
          <Tooltip
            cursor={{ fill: "var(--color-hover)" }}
            isAnimationActive={false}
            filterNull={false}
            content={({ label }) => {
              const day = days.find((candidate) => candidate.day === label);
              return (
                day && (
                  <p role="status" className="rounded-md border bg-surface px-2 py-1 text-xs shadow-md">
                    <span className="font-medium">{formatDay(day.day)}</span>: {describe(day)}
                  </p>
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
              onClick={({ payload }) => setUrlParams({ days: null, from: payload.day, to: payload.day })}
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
