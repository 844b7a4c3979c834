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

function describe({ items, truncated }: ImpactView): string {
  if (items.length === 0) return "Lineage knows of no reader. One that sends no events is not seen.";
  const jobs = items.filter(({ type }) => type === "job").length;
  const reach = `${truncated ? "at least " : ""}${plural(items.length - jobs, "dataset")} and ${plural(jobs, "job")}`;
  const owners = [...new Set(items.flatMap((item) => item.owners))];
  const names = some(items.map(({ name }) => `\`${name}\``));
  return `It reaches ${reach} downstream: ${names}.${owners.length > 0 ? ` Owned by ${some(owners)}.` : ""}`;
}

/** Whom a change to the publish's tables reaches, by lineage. */
export function Audience({ publish }: { publish: PublishView }) {
  const { data, error } = useImpact(publish.tables.map(({ dataset }) => dataset));
  const unknown = error ? `Its readers could not be looked up. ${error.message}` : "Looking up its readers…";
  return (
    <p className="wrap-anywhere">
      <Prose text={data ? describe(data) : unknown} />
    </p>
  );
}
