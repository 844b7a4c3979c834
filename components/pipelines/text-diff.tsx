import { structuredPatch } from "diff";
import { Card } from "@/components/ui/card";

const LINE = "block whitespace-pre-wrap wrap-anywhere py-px pr-3 pl-7 -indent-4 no-underline";

function Line({ line }: { line: string }) {
  const text = `${line[0]} ${line.slice(1)}`;
  if (line.startsWith("+")) return <ins className={`${LINE} bg-success-soft text-success`}>{text}</ins>;
  if (line.startsWith("-")) return <del className={`${LINE} bg-danger-soft text-danger`}>{text}</del>;
  return <span className={`${LINE} text-muted`}>{text}</span>;
}

/** The lines in which two definitions differ, with a few around them. */
export function TextDiff({ before, after, label }: { before: string; after: string; label: string }) {
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 3 });
  return (
    <Card role="group" aria-label={label} className="divide-y font-mono text-xs">
      {hunks.length === 0 && <p className="px-3 py-2 font-sans text-muted">No difference.</p>}
      {hunks.map(({ newStart, lines }) => (
        <div key={newStart}>
          {newStart > 1 && <p className="bg-subtle px-3 py-0.5 font-sans text-muted">From line {newStart}</p>}
          {lines.map((line, at) => (
            <Line key={at} line={line} />
          ))}
        </div>
      ))}
    </Card>
  );
}
