import { formatPercent } from "@/components/ui/format";
import type { Check } from "@/lib/client/pipelines";

const share = (value: number) => formatPercent(value, 1);

function bounds(parts: [string, string | number | undefined][], joiner: string): string {
  return parts
    .filter(([, limit]) => limit !== undefined)
    .map(([words, limit]) => `${words} ${limit}`)
    .join(joiner);
}

function ruleOf(check: Check): string {
  switch (check.type) {
    case "not_null":
      return `\`${check.column}\` is never null`;
    case "unique":
      return `\`${check.column}\` has no duplicates`;
    case "accepted_values":
      return `\`${check.column}\` is one of ${check.values.join(", ")}`;
    case "relationships":
      return `Every \`${check.column}\` is in \`${check.to}.${check.field}\``;
    case "range":
      return `\`${check.column}\` is ${bounds(
        [
          ["at least", check.min],
          ["at most", check.max],
        ],
        " and ",
      )}`;
    case "expression":
      return `Every row satisfies \`${check.sql}\``;
    case "freshness":
      return `The newest \`${check.column}\` is at most ${check.within} old`;
    case "row_count_change": {
      const [drop, growth] = [check.maxDrop, check.maxGrowth].map((limit) =>
        limit === undefined ? undefined : share(limit),
      );
      return `The row count ${bounds(
        [
          ["drops by at most", drop],
          ["grows by at most", growth],
        ],
        " and ",
      )}`;
    }
    case "sql":
      return `\`${check.query}\` returns no rows`;
  }
}

/** A check's rule as a sentence, with names in backticks. */
export function describeCheck(check: Check): string {
  const tolerance = "tolerance" in check && check.tolerance;
  return tolerance ? `${ruleOf(check)}; ${share(tolerance)} of rows may fail` : ruleOf(check);
}
