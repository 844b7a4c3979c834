import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

type TableProps = { label: string; head: ReactNode; className?: string; children: ReactNode };

/** `head` is the `Th` cells, and the children are the `Tr` rows. Put it in a `Card`. */
export function Table({ label, head, className, children }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard too
    <div tabIndex={0} className={clsx("relative overflow-x-auto -outline-offset-2", className)}>
      <table aria-label={label} className="w-full border-collapse text-left">
        <thead className="bg-subtle">
          <tr>{head}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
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
