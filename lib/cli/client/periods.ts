import { readMark } from "@/lib/publishes/watermarks/values";

const UNITS = {
  day: { ms: 86_400_000, keyLength: 10, example: "2026-03-27" },
  hour: { ms: 3_600_000, keyLength: 13, example: "2026-03-27T06" },
};
const MOST_PERIODS = 100_000;

export type Unit = keyof typeof UNITS;

/** `end` is the start of the next one. For a day both are dates, and for an hour times in UTC. */
export type Period = { key: string; start: string; end: string };

/** The start of a day or an hour, in UTC. A date stands for `hourOfDate` on that day. */
function startOf(option: string, text: string, unit: Unit, hourOfDate: string): number {
  const time = text.length === UNITS.day.keyLength ? `${text}T${hourOfDate}` : text;
  const mark = readMark("timestamp", time.length === UNITS.hour.keyLength ? `${time}:00` : time);
  const start = Date.parse(mark?.text ?? "");
  if (start % UNITS[unit].ms === 0) return start;
  throw new Error(`${option} must be a whole ${unit} in UTC, such as ${UNITS[unit].example}.`);
}

/** Every day or hour from the first to the last, both included. */
export function periodsOf({ from, to, every }: { from: string; to: string; every: Unit }): Period[] {
  const { ms, keyLength } = UNITS[every];
  const first = startOf("--from", from, every, "00");
  const last = startOf("--to", to, every, every === "hour" ? "23" : "00");
  const length = (last - first) / ms + 1;
  if (length < 1) throw new Error("--to is before --from.");
  if (length > MOST_PERIODS) throw new Error(`The range is past the limit of ${MOST_PERIODS} ${every}s.`);

  const keyAt = (index: number) => new Date(first + index * ms).toISOString().slice(0, keyLength);
  const boundAt = (index: number) => (every === "day" ? keyAt(index) : `${keyAt(index)}:00:00Z`);
  return Array.from({ length }, (_, index) => ({
    key: keyAt(index),
    start: boundAt(index),
    end: boundAt(index + 1),
  }));
}
