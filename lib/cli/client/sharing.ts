import type { DraftPreview } from "@/lib/model/pipelines/editing";
import { isSameTable, scopeOf, type Table, tableId, tableOf } from "@/lib/model/pipelines/table-id";
import { upstreamFirst } from "@/lib/publishes/rollback/order";
import type { Source } from "./pipeline-files";

// What files that are applied together say of each other's tables.

const tablesIn = ({ definition: { target = "", tables = [] } }: Source) =>
  tables.map((table) => ({ ...table, schema: table.schema ?? target }));

const tableIn = (source: Source, table: Table) => tablesIn(source).find((one) => isSameTable(one, table));

const shares = (owner: Source, table: Table, guest: Source): boolean =>
  tableIn(owner, table)?.sharedWith?.includes(guest.definition.name) ?? false;

const haveOneStore = ({ definition: a }: Source, { definition: b }: Source): boolean =>
  a.store !== undefined && a.store === b.store;

/** A table goes to the first pipeline that claims it, so one that shares it is applied before those that it names. */
export function ownersFirst(sources: Source[]): Source[] {
  const ownersOf = (guest: Source) =>
    sources.flatMap((owner, at) =>
      tablesIn(guest).some((table) => shares(owner, table, guest)) ? String(at) : [],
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
  const isSettled = ({ table: id, owner: name }: { table: string; owner: string }): boolean => {
    const table = tableOf(scopeOf(guest.definition), id);
    const owner = sources.find(({ definition }) => definition.name === name);
    return !!owner && (shares(owner, table, guest) || !tableIn(owner, table) || !haveOneStore(owner, guest));
  };
  return owned?.every(isSettled) ?? false;
}

/** The tables that an earlier file lists too, where none of the files shares them with this one. */
export function clashesOf(sources: Source[], source: Source): string[] {
  const earlier = sources.slice(0, sources.indexOf(source)).filter((other) => haveOneStore(other, source));
  const { name: pipeline } = source.definition;
  return tablesIn(source).flatMap((table) => {
    const owner = earlier.find((other) => other.definition.name !== pipeline && tableIn(other, table));
    return owner && !shares(owner, table, source)
      ? `${owner.file} lists \`${tableId(source.definition, table)}\` too. Give it \`sharedWith: [${pipeline}]\` there.`
      : [];
  });
}
