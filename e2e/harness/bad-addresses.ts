import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";

/** Those that the pages read through a variable. The rest are found in the source, so a new one is tried too. */
const UNSPELLED = ["tab", "owner", "tier", "direction", "type", "group", "expand", "open", "from", "to"];

/** For `from`, and for every other parameter. */
const BAD_VALUES = [
  ["0002-01-01", "2026-03-27"],
  ["2026-02-31", "9999-12-31"],
  ["-271821-04-20T00:00:00Z", "+275760-09-13T00:00:00Z"],
  ["1970-01-01", "2199-12-31"],
  ["-1", "1e999"],
  ["__proto__", "constructor"],
  ["\u0000", "%\u0000<b>,:/\\'\""],
] as const;
const BAD_SEGMENTS = ["%25", "%00", "constructor"];

function parameterNames(): string[] {
  const folder = join(packageRoot(), "components");
  const spelled = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.tsx?$/.test(path))
    .flatMap((path) => [
      ...readFileSync(join(folder, path), "utf8").matchAll(/(?:useUrlState|\.get)\("(\w+)"/g),
    ])
    .flatMap(([, name]) => name ?? []);
  return [...new Set([...spelled, ...UNSPELLED])];
}

/** The address with bad values beside its own parameters, and then in their place. */
export function withBadParameters(address: string): string[] {
  const { pathname, searchParams, hash } = new URL(address, "http://tidegate.test");
  const names = parameterNames();
  const kept = searchParams.size > 0 ? [Object.fromEntries(searchParams), {}] : [{}];
  return kept.flatMap((own) =>
    BAD_VALUES.map(([from, other]) => {
      const bad = Object.fromEntries(names.map((name) => [name, other]));
      return `${pathname}?${new URLSearchParams({ ...bad, from, ...own })}${hash}`;
    }),
  );
}

/** A bad filter of another kind leaves nothing to draw, so the days are also tried alone. */
export const withBadDays = (path: string): string[] =>
  BAD_VALUES.map(([from, to]) => `${path}?${new URLSearchParams({ from, to })}`);

export const withBadSegments = (route: string): string[] =>
  route.includes("[") ? BAD_SEGMENTS.map((segment) => route.replace(/\[\w+\]/, segment)) : [];
