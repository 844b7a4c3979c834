import { sha256 } from "@/lib/platform/ids";
import type { Branch, Version } from "../../store";
import { refsOf } from "../catalogs/names";
import { mapFewAtOnce } from "../concurrently";
import { BranchRef, baseOf, snapshotNamed } from "./branch";
import type { Catalog } from "./catalog";
import { columnsOf } from "./read";
import { addRef, amendTable, requireRef } from "./refs";
import { ancestry, snapshotAt, type Table } from "./table";
import type { Pin, VersionRef } from "./version";

/** Undefined if the table is not on the branch, or is as the branch began. */
function pinFor(table: Table, branch: Branch): Pin | undefined {
  const { name, uuid, schemaId } = table;
  const opened = BranchRef.parse(branch.ref).tables.find((listed) => listed.name === name);
  const snapshot = snapshotAt(table, refsOf(branch.id).version) ?? snapshotNamed(table, branch.name);
  if (snapshot === null) return undefined;
  // A writer can point its branch at any snapshot, so the base is taken on trust only if it is an ancestor.
  const isAsOpened = opened && ancestry(table, snapshot).includes(opened.base);
  const base = isAsOpened ? opened.base : baseOf(table, snapshot);
  return snapshot === base && !opened?.copy ? undefined : { name, uuid, schemaId, snapshot, base };
}

/** A snapshot never changes, so its id is the seal. The tag keeps it from expiry, and decides a race. */
export async function sealBranch(
  catalog: Catalog,
  branch: Branch,
  needed: (table: string) => boolean,
): Promise<Version> {
  const names = (await catalog.listTables(branch.target)).filter(needed);
  const found = await mapFewAtOnce(names, (name) => catalog.loadTable(branch.target, name));
  // Any table that cannot be sealed throws here, before a tag would hold the writer to the others.
  const written = found.flatMap((table) => (table && pinFor(table, branch)) ?? []);

  const tag = refsOf(branch.id).version;
  const sealed = await mapFewAtOnce(written, async ({ name, snapshot }) => {
    const table = await amendTable(catalog, branch.target, name, ({ refs }) =>
      refs.has(tag)
        ? undefined
        : { requirements: [requireRef(tag, null)], updates: [addRef("tag", tag, snapshot)] },
    );
    const pin = table && pinFor(table, branch);
    if (!pin) throw new Error(`\`${name}\` was dropped while it was being sealed`);
    return { pin, columns: columnsOf(table) };
  });

  const pins = sealed.map(({ pin }) => pin);
  const [only, ...others] = pins;
  const ref: VersionRef = { publishId: branch.id, namespace: branch.target, pins };
  return {
    id: only && others.length === 0 ? only.snapshot : sha256(JSON.stringify(pins)).slice(0, 32),
    tables: sealed.map(({ pin, columns }) => ({ name: pin.name, columns })),
    ref,
  };
}
