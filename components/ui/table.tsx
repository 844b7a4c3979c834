"use client";

import clsx from "clsx";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { CsvExport, type CsvSource } from "./csv-export";
import { readCells } from "./table-cells";

type TableProps = {
  label: string;
  head: ReactNode;
  /**
   * What "Export CSV" saves. Give the records whenever a cell rounds or shortens its value. Without it, a table
   * inside the `QueryState` of a paged list saves all of that list, and any other saves its cells.
   */
  csv?: CsvSource;
  className?: string;
  children: ReactNode;
};

/** `head` is the `Th` cells, and the children are the `Tr` rows. Put it in a `Card`. */
export function Table({ label, head, csv, className, children }: TableProps) {
  const table = useRef<HTMLTableElement>(null);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard too */}
      <div tabIndex={0} className={clsx("relative overflow-x-auto -outline-offset-2", className)}>
        <table ref={table} aria-label={label} className="w-full border-collapse text-left">
          <thead className="bg-subtle">
            <tr>{head}</tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </div>
      <CsvExport label={label} source={csv} fallback={() => readCells(table.current)} />
    </>
  );
}

export function Tr({ className, ...rest }: ComponentProps<"tr">) {
  return <tr className={clsx("border-t hover:bg-subtle", className)} {...rest} />;
}

type CellProps = {
  numeric?: boolean;
  /** Left out on a phone. */
  secondary?: boolean;
};

function cellClasses({ numeric, secondary }: CellProps): string {
  return clsx(
    "px-3 first:pl-4 last:pr-4",
    numeric && "whitespace-nowrap text-right tabular-nums",
    secondary && "max-sm:hidden",
  );
}

export function Th({ numeric, secondary, className, ...rest }: CellProps & ComponentProps<"th">) {
  return (
    <th
      scope="col"
      className={clsx(
        cellClasses({ numeric, secondary }),
        "h-8 whitespace-nowrap font-medium text-muted text-xs",
        className,
      )}
      {...rest}
    />
  );
}

export function Td({ numeric, secondary, className, ...rest }: CellProps & ComponentProps<"td">) {
  return <td className={clsx(cellClasses({ numeric, secondary }), "py-2", className)} {...rest} />;
}
