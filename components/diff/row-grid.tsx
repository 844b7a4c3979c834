import clsx from "clsx";
import type { ReactNode } from "react";
import { WrappingName } from "@/components/lineage/node-link";
import { Card } from "@/components/ui/card";
import { Some } from "@/components/ui/some";

const FIRST_ROWS = 5;

/** By the most columns that fit side by side: the width of the card below which its rows wrap. */
const WRAPS: [number, string][] = [
  [3, ""],
  [7, "@max-3xl:wrapped-rows"],
  [11, "@max-5xl:wrapped-rows"],
  [Number.POSITIVE_INFINITY, "wrapped-rows"],
];

type RowGridProps = { label: string; columns: readonly string[]; rows: ReactNode[][] };

/** Rows of the data. Where the columns do not fit, each row wraps and names its values, so nothing is cut off. */
export function RowGrid({ label, columns, rows }: RowGridProps) {
  const wraps = WRAPS.find(([most]) => columns.length <= most)?.[1];
  return (
    <Card className="@container divide-y">
      <Some items={rows} first={FIRST_ROWS}>
        {(shown) => (
          <table
            aria-label={label}
            className={clsx("wrap-anywhere w-full text-left font-mono text-xs", wraps)}
          >
            <thead className="border-b bg-subtle text-muted">
              <tr>
                {columns.map((column, index) => (
                  <th key={index} scope="col" className="px-3 py-1.5 font-medium">
                    <WrappingName name={column} />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody className="divide-y">
              {shown.map((cells, at) => (
                <tr key={at}>
                  {cells.map((cell, index) => (
                    <td key={index} data-column={columns[index]} className="px-3 py-1 align-top">
                      {cell}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Some>
    </Card>
  );
}
