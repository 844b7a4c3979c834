import { plural } from "@/components/ui/format";
import { statusLook } from "@/components/ui/status-badge";
import type { PublishView, ResultView } from "@/lib/client/publishes";

export const resultKey = ({ table, name, source }: ResultView) => JSON.stringify([table, name, source]);

const nameOf = ({ table, name }: ResultView) => (table ? `\`${name}\` on \`${table}\`` : `\`${name}\``);

function outcomeOf({ status, failedRows }: ResultView): string {
  const word = statusLook(status).label.toLowerCase();
  return failedRows ? `${word} (${plural(failedRows, "row")})` : word;
}

type Evidence = Pick<PublishView, "revision" | "results" | "tables">;

/** What differs between the evidence that a person was shown and the present one, a sentence each. */
export function describeChanges(shown: Evidence, current: Evidence): string[] {
  const changes: string[] = [];
  if (shown.revision !== current.revision) {
    changes.push(`The pipeline's definition went from revision ${shown.revision} to ${current.revision}.`);
  }
  for (const { name, live } of current.tables) {
    const before = shown.tables.find((table) => table.name === name);
    if (before && before.live?.id !== live?.id) changes.push(`Another version of \`${name}\` is live now.`);
  }

  const unmatched = new Map(shown.results.map((result) => [resultKey(result), result]));
  // Only the first few are shown, so a pass must not crowd out a failure.
  const passesLast = current.results.toSorted(
    (a, b) => Number(a.status === "pass") - Number(b.status === "pass"),
  );
  for (const result of passesLast) {
    const before = unmatched.get(resultKey(result));
    unmatched.delete(resultKey(result));
    if (!before) changes.push(`${nameOf(result)} is new: ${outcomeOf(result)}.`);
    else if (outcomeOf(before) !== outcomeOf(result)) {
      changes.push(`${nameOf(result)} went from ${outcomeOf(before)} to ${outcomeOf(result)}.`);
    }
    if (result.waived && !before?.waived) changes.push(`${nameOf(result)} was waived.`);
  }
  for (const result of unmatched.values()) changes.push(`${nameOf(result)} is no longer part of the audit.`);
  return changes;
}
