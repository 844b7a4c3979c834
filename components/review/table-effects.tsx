import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import type { PublishTableView, PublishView } from "@/lib/client/publishes";

type TableEffectsProps = { publish: PublishView; children: (table: PublishTableView) => ReactNode };

/** What a decision does to each table of the target. */
export function TableEffects({ publish, children }: TableEffectsProps) {
  return (
    <Card>
      <ul aria-label="What will change" className="divide-y">
        {publish.tables.map((table) => (
          <li
            key={table.name}
            className="wrap-anywhere flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1 px-3 py-2"
          >
            <span className="font-medium">{table.name}</span>
            {children(table)}
          </li>
        ))}
      </ul>
    </Card>
  );
}
