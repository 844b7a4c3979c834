const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;

const UNITS = [
  { name: "min", size: MINUTE, below: HOUR, part: "s", partSize: 1 },
  { name: "h", size: HOUR, below: 3 * DAY, part: "min", partSize: MINUTE },
  { name: "d", size: DAY, below: Infinity, part: "h", partSize: HOUR },
];

/** A length of time in two units at most: "40 s", "2 h 30 min", "24 h", "3 d 4 h". */
export function describeDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  const rounded = (size: number): number => Math.round(seconds / size) * size;
  const unit = UNITS.find(({ below, partSize }) => rounded(partSize) < below);
  if (!unit || seconds < 2 * MINUTE) return `${seconds} s`;
  const { name, size, part, partSize } = unit;
  const whole = `${Math.floor(rounded(partSize) / size)} ${name}`;
  const rest = (rounded(partSize) % size) / partSize;
  return rest ? `${whole} ${rest} ${part}` : whole;
}
