import { TextLink } from "@/components/ui/link";
import { Prose } from "@/components/ui/prose";
import { type PublishRef, publishHref } from "@/lib/client/publishes";
import { describeReturn } from "@/lib/client/rollback-plans";

/** What a rollback makes of a table. */
export function TableReturn({ to, leftEmpty }: { to: PublishRef | null; leftEmpty: boolean }) {
  if (to && !leftEmpty)
    return (
      <span>
        Returns to <TextLink href={publishHref(to.id)}>{to.key}</TextLink>
      </span>
    );
  return (
    <span className={leftEmpty ? "font-medium text-danger" : undefined}>
      <Prose text={describeReturn(to, leftEmpty).replace(/^./, (first) => first.toUpperCase())} />
    </span>
  );
}
