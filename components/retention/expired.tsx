import clsx from "clsx";
import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { RETENTION_HREF } from "@/lib/client/status";

/** Says what is gone, so that its absence does not read as "there was none". */
export function Expired({ children, className }: { children: ReactNode; className?: string }) {
  return (
    <p className={clsx("text-muted", className)}>
      {children} <TextLink href={RETENTION_HREF}>See what is kept</TextLink>
    </p>
  );
}
