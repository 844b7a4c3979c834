export const RANGES = [7, 30, 90, 365];
export const DEFAULT_RANGE = 30;

/** Whole days of the viewer's calendar, as `2026-03-27`. Both ends are inside. */
export type Window = { first: string; last: string };

/** A year that is being typed passes through 0002, 0020 and 0202, which no one means. */
export const ALL_DAYS: Window = { first: "1970-01-01", last: "2199-12-31" };

export const isDay = (text: string | null): text is string =>
  text !== null && text >= ALL_DAYS.first && text <= ALL_DAYS.last && dayOf(midnight(text)) === text;

/** By the calendar, since a day does not always have 24 hours. */
export function midnight(day: string, daysLater = 0): Date {
  const time = new Date(`${day}T00:00`);
  return new Date(time.getFullYear(), time.getMonth(), time.getDate() + daysLater);
}

const dayOf = (time: Date): string => time.toLocaleDateString("sv-SE");

/** `range` is null when the address names the days itself. */
export function windowOf(search: URLSearchParams, now: number): Window & { range: number | null } {
  const [from, to] = [search.get("from"), search.get("to")];
  if (isDay(from) && isDay(to)) {
    return from <= to ? { first: from, last: to, range: null } : { first: to, last: from, range: null };
  }
  const range = RANGES.find((days) => String(days) === search.get("days")) ?? DEFAULT_RANGE;
  const last = dayOf(new Date(now));
  return { first: dayOf(midnight(last, 1 - range)), last, range };
}

export function daysIn({ first, last }: Window): string[] {
  return Array.from({ length: lengthOf({ first, last }) }, (_, index) => dayOf(midnight(first, index)));
}

const lengthOf = ({ first, last }: Window): number => (Date.parse(last) - Date.parse(first)) / 86_400_000 + 1;

/** As many days, ending the day before. */
export function periodBefore(window: Window): Window {
  return { first: dayOf(midnight(window.first, -lengthOf(window))), last: dayOf(midnight(window.first, -1)) };
}

/** The window, or if it is longer, those of its `days` that lead up to today. */
export function lastDaysOf(window: Window, days: number, now: number): Window {
  if (lengthOf(window) <= days) return window;
  const [, last = window.last] = [
    dayOf(midnight(window.first, days - 1)),
    dayOf(new Date(now)),
    window.last,
  ].sort();
  return { first: dayOf(midnight(last, 1 - days)), last };
}

export function boundsOf({ first, last }: Window): { from: string; to: string } {
  return { from: midnight(first).toISOString(), to: midnight(last, 1).toISOString() };
}

export function formatDay(day: string, withYear = false): string {
  const year = withYear ? "numeric" : undefined;
  return midnight(day).toLocaleDateString("en-US", { month: "short", day: "numeric", year });
}

export function formatWindow({ first, last }: Window): string {
  return new Intl.DateTimeFormat("en-US", { dateStyle: "medium" }).formatRange(
    midnight(first),
    midnight(last),
  );
}
