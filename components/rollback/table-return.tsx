import Link from "next/link";
import { Prose } from "@/components/ui/prose";
import { type PublishRef, publishHref } from "@/lib/client/publishes";
import { describeReturn } from "@/lib/client/rollback-plans";

/** What a rollback makes of a table, to follow its name. */
export function TableReturn({ to, leftEmpty }: { to: PublishRef | null; leftEmpty: boolean }) {
  return (
    <span className={leftEmpty ? "font-medium text-danger" : undefined}>
      {to && !leftEmpty ? (
        <>
          returns to{" "}
          <Link href={publishHref(to.id)} className="link">
            {to.key}
          </Link>
        </>
      ) : (
        <Prose text={describeReturn(to, leftEmpty)} />
      )}
    </span>
  );
}
