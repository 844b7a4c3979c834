import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { RETENTION_HREF } from "@/lib/client/status";

/** Says what is gone, so that its absence does not read as "there was none". */
export function Expired({ children, className }: { children: ReactNode; className?: string }) {
  return (
    <p className={clsx("text-muted", className)}>
      {children}{" "}
      <Link href={RETENTION_HREF} className="link">
        See what is kept
      </Link>
    </p>
  );
}
