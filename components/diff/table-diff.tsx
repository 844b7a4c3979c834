import clsx from "clsx";
import { Expired } from "@/components/retention/expired";
import { Callout } from "@/components/ui/callout";
import { Disclosure } from "@/components/ui/disclosure";
import { formatNumber } from "@/components/ui/format";
import { Code } from "@/components/ui/prose";
import { TONE_TEXT } from "@/components/ui/tone";
import type { Comparison } from "@/lib/client/diffs";
import { Profiles } from "./profiles";
import { ChangedRows, WholeRows } from "./samples";

const COUNTS = [
  ["added", "success"],
  ["removed", "danger"],
  ["changed", "warning"],
  ["unchanged", "neutral"],
] as const;

type TableDiffProps = { table: string; comparison: Comparison; samplesExpired: boolean; open: boolean };

export function TableDiff({ table, comparison, samplesExpired, open }: TableDiffProps) {
  const { key, notes, samples } = comparison;
  const summary = (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <span className="wrap-anywhere font-medium">{table}</span>
      <span className="text-muted text-xs">
        {comparison.rowsBefore === null && "first publish"}
        {key && (
          <>
            by <Code>{key.join(", ")}</Code>
          </>
        )}
      </span>
      <span className="flex flex-wrap gap-x-3 tabular-nums sm:ml-auto">
        {COUNTS.filter(([name]) => comparison[name] > 0 || name === "unchanged").map(([name, tone]) => (
          <span key={name} className={clsx(TONE_TEXT[tone], tone !== "neutral" && "font-medium")}>
            {formatNumber(comparison[name])} {name}
          </span>
        ))}
      </span>
    </div>
  );
  return (
    <Disclosure summary={summary} open={open}>
      <div className="space-y-4 px-4 pt-1 pb-4 sm:pl-10">
        {notes.map((note) => (
          <Callout key={note} text={note} />
        ))}
        {samples ? (
          <>
            <ChangedRows
              table={table}
              total={comparison.changed}
              keyColumns={key ?? []}
              sample={samples.changed}
            />
            <WholeRows kind="Removed" table={table} total={comparison.removed} sample={samples.removed} />
            <WholeRows kind="Added" table={table} total={comparison.added} sample={samples.added} />
          </>
        ) : samplesExpired ? (
          <Expired>The sample rows have passed their retention.</Expired>
        ) : (
          <p className="text-muted">
            No value is shown, because of <Code>samples: false</Code>.
          </p>
        )}
        <Profiles table={table} comparison={comparison} />
      </div>
    </Disclosure>
  );
}
