import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

/** A row of a card that opens to show more. */
export function Disclosure({
  summary,
  open,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  children: ReactNode;
}) {
  return (
    <details open={open}>
      <summary className="flex list-none items-start gap-2 px-4 py-2.5 -outline-offset-2 hover:bg-subtle [&::-webkit-details-marker]:hidden">
        <ChevronRight
          aria-hidden
          className="mt-0.5 size-4 shrink-0 text-muted transition-transform [[open]>summary>&]:rotate-90"
        />
        <div className="min-w-0 flex-1">{summary}</div>
      </summary>
      {children}
    </details>
  );
}
