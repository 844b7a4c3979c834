"use client";

import { plural } from "@/components/ui/format";
import { Prose } from "@/components/ui/prose";
import { type ImpactView, useImpact } from "@/lib/client/lineage";
import type { PublishView } from "@/lib/client/publishes";

const MOST_NAMES = 4;

function some(names: string[]): string {
  const more = names.length - MOST_NAMES;
  return names.slice(0, MOST_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** OpenLineage writes `team:analytics` where a pipeline's file has `analytics`. */
function distinctOwners(owners: string[]): string[] {
  const all = new Set(owners);
  return [...all].filter((owner) => !(owner.startsWith("team:") && all.has(owner.slice("team:".length))));
}

export function describeAudience({ items, truncated }: ImpactView): string {
  if (items.length === 0) return "Lineage knows of no reader. One that sends no events is not seen.";
  const reach = (["dataset", "job"] as const).flatMap((kind) => {
    const names = items.flatMap(({ type, name }) => (type === kind ? `\`${name}\`` : []));
    return names.length > 0 ? `${plural(names.length, kind)} (${some(names)})` : [];
  });
  const owners = distinctOwners(items.flatMap((item) => item.owners));
  const owned = owners.length > 0 ? ` Owned by ${some(owners)}.` : "";
  return `Downstream, it reaches ${truncated ? "at least " : ""}${reach.join(" and ")}.${owned}`;
}

/** Whom a change to the publish's tables reaches, by lineage. */
export function Audience({ publish }: { publish: PublishView }) {
  const { data, error } = useImpact(publish.tables.map(({ dataset }) => dataset));
  const unknown = error ? `Its readers could not be looked up. ${error.message}` : "Looking up its readers…";
  return (
    <p className="wrap-anywhere">
      <Prose text={data ? describeAudience(data) : unknown} />
    </p>
  );
}
