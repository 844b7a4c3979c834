import { groupBy, memoize } from "es-toolkit";
import { ownerNames } from "@/components/lineage/owners";
import { isExposure } from "@/lib/client/dbt";
import type { ImpactView, NodeRef } from "@/lib/client/lineage";

export type Reached = ImpactView["items"][number];

/** A table without its database, which all that is near shares. */
export const shortName = ({ type, name }: NodeRef): string =>
  type === "dataset" && !name.includes("/") ? name.split(".").slice(-2).join(".") : name;

/** `readers` are the jobs that write nothing, as a dashboard or a report does: there the data meets people. */
export function audienceOf({ items, edges }: ImpactView) {
  const writers = new Set(edges.map(({ from }) => from));
  const readers = items.filter(({ id, type }) => type === "job" && !writers.has(id));
  const exposures = readers.filter(isExposure);
  const owners = ownerNames([...exposures, ...readers, ...items].flatMap((item) => item.owners));
  return { exposures, readers, owners, datasets: items.filter(({ type }) => type === "dataset") };
}

export type Reach = { nodes: NodeRef[]; edges: [from: string, to: string][]; hidden: number };

/**
 * The datasets and readers that lie downstream of `starts`, with the jobs between them left out. If they are more
 * than `most`, the first starts get half of the room, and the nearest of what those reach gets the rest.
 */
export function reachOf(impact: ImpactView, starts: readonly NodeRef[], most: number): Reach {
  const onward = groupBy(impact.edges, ({ from }) => from);
  const next = (id: string) => (onward[id] ?? []).map(({ to }) => to);
  const { readers, datasets } = audienceOf(impact);
  const drawn = new Map([...impact.starts, ...datasets, ...readers].map((node) => [node.id, node]));
  const targetsOf = memoize((id: string) => next(id).flatMap((job) => (drawn.has(job) ? job : next(job))));

  function spread(from: readonly NodeRef[]): string[] {
    const reached = new Set(from.map(({ id }) => id));
    // A set's iterator also visits what is added on the way.
    for (const id of reached) for (const target of targetsOf(id)) reached.add(target);
    return [...reached];
  }

  const shown = spread(starts.slice(0, most / 2)).slice(0, most);
  const leadsTo = (from: string, to: string) => from !== to && targetsOf(from).includes(to);
  // A short cut past a node would be drawn through it, and adds nothing to what is reached.
  const isShortCut = (from: string, to: string) =>
    shown.some((via) => leadsTo(from, via) && leadsTo(via, to) && !leadsTo(to, via) && !leadsTo(via, from));
  return {
    nodes: shown.flatMap((id) => drawn.get(id) ?? []),
    edges: shown.flatMap((from) =>
      shown.flatMap((to): Reach["edges"] => (leadsTo(from, to) && !isShortCut(from, to) ? [[from, to]] : [])),
    ),
    hidden: spread(starts).length - shown.length,
  };
}
