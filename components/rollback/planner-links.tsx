import { ButtonLink } from "@/components/ui/button";
import type { PublishView } from "@/lib/client/publishes";
import { plannerHref } from "@/lib/client/rollback-plans";

/** The ways from a publish that is live, or once was, into the planner. */
export function PlannerLinks({ publish: { id, state, origin, tables } }: { publish: PublishView }) {
  if (state !== "published" && state !== "rolled_back") return null;
  const isSuperseded = state === "published" && tables.some(({ live }) => live && live.id !== id);
  return (
    <div className="flex flex-wrap gap-2 empty:hidden max-sm:w-full max-sm:*:grow sm:has-[+:not(:empty)]:-mr-4">
      {isSuperseded && <ButtonLink href={plannerHref(id, "return")}>Return to this version</ButtonLink>}
      {origin !== "adoption" && (
        <ButtonLink href={plannerHref(id)}>
          {state === "published" ? "Plan a rollback" : "See what read it"}
        </ButtonLink>
      )}
    </div>
  );
}
