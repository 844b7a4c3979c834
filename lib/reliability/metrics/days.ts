import { attempt } from "es-toolkit";
import { z } from "zod";
import { Prisma } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import { optional, Scope } from "./scope";

export const DAY_MS = 86_400_000;
const QUARTER_HOUR_MS = 900_000;
const DEFAULT_DAYS = 30;
export const MAX_DAYS = 1100;

// Swedish writes a date as 2026-03-27.
const calendarOf = (timeZone: string) => new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" });

const isTimeZone = (name: string): boolean => attempt(() => calendarOf(name))[0] === null;

export const DaysQuery = Scope.extend({
  timeZone: optional(z.string().refine(isTimeZone, "must be a time zone such as Europe/Berlin")),
});
export type DaysQuery = z.output<typeof DaysQuery>;

type Day = { day: string; from: Date; to: Date };

/**
 * The days that the window touches, each cut to the window. They are worked out here and not
 * by Postgres, which may lack a name that browsers send, such as `Asia/Calcutta`.
 */
function daysBetween(from: Date, to: Date, timeZone: string): Day[] {
  const calendar = calendarOf(timeZone);
  const days = [];
  for (let start = from.getTime(); start < to.getTime(); ) {
    const day = calendar.format(start);
    // Every zone's midnight is on a quarter hour of UTC, and no day lasts two.
    let [inside, beyond] = [
      Math.floor(start / QUARTER_HOUR_MS),
      Math.floor((start + 2 * DAY_MS) / QUARTER_HOUR_MS),
    ];
    while (beyond - inside > 1) {
      const middle = Math.floor((inside + beyond) / 2);
      if (calendar.format(middle * QUARTER_HOUR_MS) === day) inside = middle;
      else beyond = middle;
    }
    const end = Math.min(beyond * QUARTER_HOUR_MS, to.getTime());
    days.push({ day, from: new Date(start), to: new Date(end) });
    start = end;
  }
  return days;
}

export type Days = { scope: Scope & { from: Date; to: Date }; days: Day[]; dayNumber: Prisma.Sql };

/** `dayNumber` gives the place of a row's `at` among the days, from 0. */
export function daysOf({ timeZone = "UTC", ...query }: DaysQuery): Days {
  const to = query.to ?? new Date();
  const from = query.from ?? new Date(to.getTime() - DEFAULT_DAYS * DAY_MS);
  // East of Greenwich, 1970 began some hours early.
  if (from.getTime() < -DAY_MS) throw invalid("A daily series cannot begin before 1970.");
  if (to.getTime() - from.getTime() > MAX_DAYS * DAY_MS) {
    throw invalid(`The window is past the limit of ${MAX_DAYS} days for a daily series. Shorten it.`);
  }
  const days = daysBetween(from, to, timeZone);
  const starts = days.map((day) => day.from.toISOString());
  return {
    scope: { ...query, from, to },
    days,
    dayNumber: Prisma.sql`width_bucket(at, ${starts}::timestamptz[]) - 1`,
  };
}
