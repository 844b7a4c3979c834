import type { DraftPreview } from "@/lib/model/pipelines/editing";
import { upstreamFirst } from "@/lib/publishes/rollback/order";
import type { Source } from "./pipeline-files";

// What files that are applied together say of each other's tables.

const tableIn = ({ definition }: Source, name: string) =>
  definition.tables?.find((table) => table.name === name);

const shares = (owner: Source, table: string, guest: Source): boolean =>
  tableIn(owner, table)?.sharedWith?.includes(guest.definition.name) ?? false;

const haveOneTarget = ({ definition: a }: Source, { definition: b }: Source): boolean =>
  a.store !== undefined && a.store === b.store && a.target === b.target;

/** A table goes to the first pipeline that claims it, so one that shares it is applied before those that it names. */
export function ownersFirst(sources: Source[]): Source[] {
  const ownersOf = (guest: Source) =>
    sources.flatMap((owner, at) =>
      guest.definition.tables?.some(({ name }) => shares(owner, name, guest)) ? String(at) : [],
    );
  const needs = new Map(sources.map((source, at) => [String(at), new Set(ownersOf(source))]));
  return upstreamFirst(needs).flatMap((at) => sources[Number(at)] ?? []);
}

/** Whether a fault of ownership goes away once the owners' own files are applied. */
export function isSettledBy(
  sources: Source[],
  guest: Source,
  { owned }: DraftPreview["faults"][number],
): boolean {
  const isSettled = ({ table, owner: name }: { table: string; owner: string }): boolean => {
    const owner = sources.find(({ definition }) => definition.name === name);
    return !!owner && (shares(owner, table, guest) || !tableIn(owner, table) || !haveOneTarget(owner, guest));
  };
  return owned?.every(isSettled) ?? false;
}

/** The tables that an earlier file lists too, where none of the files shares them with this one. */
export function clashesOf(sources: Source[], source: Source): string[] {
  const earlier = sources.slice(0, sources.indexOf(source)).filter((other) => haveOneTarget(other, source));
  const { name: pipeline, tables = [] } = source.definition;
  return tables.flatMap(({ name }) => {
    const owner = earlier.find((other) => other.definition.name !== pipeline && tableIn(other, name));
    return owner && !shares(owner, name, source)
      ? `${owner.file} lists \`${name}\` too. Give it \`sharedWith: [${pipeline}]\` there.`
      : [];
  });
}
