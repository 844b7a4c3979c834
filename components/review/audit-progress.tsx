import { StatusIcon, statusLook } from "@/components/ui/status-badge";
import type { PublishView } from "@/lib/client/publishes";

/** The checks of an audit that is under way. Those still running come first. */
export function AuditProgress({ checks }: { checks: PublishView["checkProgress"] }) {
  const running = checks.filter(({ status }) => status === "running");
  const done = checks.filter(({ status }) => status !== "running");
  return (
    <ul aria-label="Progress of the audit" className="max-h-96 divide-y overflow-y-auto">
      {[...running, ...done].map(({ table, name, status }) => (
        <li key={JSON.stringify([table, name])} className="flex items-start gap-2 px-4 py-2.5">
          <StatusIcon status={status} className="mt-0.5 size-4" />
          <span className="wrap-anywhere min-w-0 flex-1">
            <span className="mr-1 font-medium">{name}</span> <span className="text-muted">{table}</span>
          </span>
          <span className="text-muted text-xs leading-5">{statusLook(status).label}</span>
        </li>
      ))}
    </ul>
  );
}
