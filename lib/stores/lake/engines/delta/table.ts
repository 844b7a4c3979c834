import { listNames } from "@/lib/model/common/text";
import { type DataFile, type StoredObject, type TableFiles, UnreadableTable } from "../lake";
import { unescaped } from "../objects";
import { type Action, readLog } from "./log";
import { deltaFields } from "./schema";

const NEWEST_READER_VERSION = 3;

/** Features that change nothing for us, or whose use is looked for in the log itself. */
const KNOWN_FEATURES = [
  "timestampNtz",
  "typeWidening",
  "vacuumProtocolCheck",
  "deletionVectors",
  "columnMapping",
  "v2Checkpoint",
  "variantType",
];

type Added = NonNullable<Action["add"]>;
type State = Pick<Action, "metaData" | "protocol"> & { files: Map<string, Added> };

function replay(commits: Action[][]): State {
  const state: State = { files: new Map() };
  for (const actions of commits) {
    // A commit's actions have no order, and it may remove a file and add it again.
    for (const { remove } of actions) if (remove) state.files.delete(unescaped(remove.path));
    for (const { add, metaData, protocol, sidecar } of actions) {
      if (sidecar) throw new UnreadableTable("its Delta log has a V2 checkpoint, which cannot be read");
      if (add) state.files.set(unescaped(add.path), add);
      state.metaData = metaData ?? state.metaData;
      state.protocol = protocol ?? state.protocol;
    }
  }
  return state;
}

function objection({ metaData, protocol, files }: State): string | undefined {
  const unknown = protocol?.readerFeatures?.filter((feature) => !KNOWN_FEATURES.includes(feature)) ?? [];
  if (unknown.length > 0) return `needs ${listNames(unknown)} of its readers`;
  if ((protocol?.minReaderVersion ?? 1) > NEWEST_READER_VERSION) {
    return `needs reader version ${protocol?.minReaderVersion}`;
  }
  if ((metaData?.configuration?.["delta.columnMapping.mode"]?.toLowerCase() ?? "none") !== "none") {
    return "uses column mapping, which cannot be read. Write it with `delta.columnMapping.mode` set to `none`";
  }
  if ([...files.values()].some(({ deletionVector }) => deletionVector?.pathOrInlineDv)) {
    return "has deletion vectors, so its files hold rows that are deleted. Run `REORG TABLE … APPLY (PURGE)` before submit";
  }
  return undefined;
}

/** The newest version of a Delta table, by its log. */
export async function deltaTable(objects: StoredObject[], signal: AbortSignal): Promise<TableFiles> {
  const state = replay(await readLog(objects, signal));
  if (!state.metaData || !state.protocol)
    throw new UnreadableTable("its Delta log has no schema or protocol");
  const reason = objection(state);
  if (reason) throw new UnreadableTable(`it is a Delta table that ${reason}`);

  const byPath = new Map(objects.map((object) => [object.path, object]));
  const files = [...state.files].map(([path, { partitionValues }]): DataFile => {
    const object = byPath.get(path);
    if (!object) throw new UnreadableTable(`its Delta log names \`${path}\`, which is not in its folder`);
    const values = Object.entries(partitionValues ?? {}).map(([name, value]) => [name, value || null]);
    return { object, partition: Object.fromEntries(values) };
  });
  return { format: "declared", files, fields: deltaFields(state.metaData.schemaString) };
}
