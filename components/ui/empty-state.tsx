import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { CopyCommand } from "./copy-command";

type EmptyStateProps = {
  icon?: LucideIcon;
  title: string;
  /** The next step, as a command to copy. */
  command?: string;
  action?: ReactNode;
  children?: ReactNode;
};

export function EmptyState({ icon: Icon, title, command, action, children }: EmptyStateProps) {
  return (
    <div className="mx-auto flex max-w-xl flex-col items-center px-4 py-10 text-center">
      {Icon && (
        <span className="mb-3 grid size-9 place-items-center rounded-lg border bg-subtle text-muted">
          <Icon aria-hidden className="size-4.5" />
        </span>
      )}
      <p className="font-medium">{title}</p>
      {children && <div className="mt-1 text-balance text-muted">{children}</div>}
      {command && <CopyCommand command={command} className="mt-4 max-w-full" />}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}
