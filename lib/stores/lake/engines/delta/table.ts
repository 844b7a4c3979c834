import { listNames } from "@/lib/model/common/text";
import {
  type DataFile,
  type Field,
  fileName,
  type StoredObject,
  type TableFiles,
  UnreadableTable,
} from "../lake";
import { deltaFields } from "./schema";
import { type DeltaState, readState } from "./state";
import { vectorOf } from "./vector";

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

function objection({ metaData, protocol }: DeltaState): string | undefined {
  const unknown = protocol?.readerFeatures?.filter((feature) => !KNOWN_FEATURES.includes(feature)) ?? [];
  if (unknown.length > 0) return `needs ${listNames(unknown)} of its readers`;
  if ((protocol?.minReaderVersion ?? 1) > NEWEST_READER_VERSION) {
    return `needs reader version ${protocol?.minReaderVersion}`;
  }
  if ((metaData?.configuration?.["delta.columnMapping.mode"]?.toLowerCase() ?? "none") !== "none") {
    return "uses column mapping, which cannot be read. Write it with `delta.columnMapping.mode` set to `none`";
  }
  return undefined;
}

/** By the protocol it means NULL, and `deltalake` reads it as empty text. */
function emptyPartition({ files }: DeltaState, fields: Field[]): string | undefined {
  const values = Array.from(files.values(), ({ partitionValues }) => partitionValues);
  const column = fields.find(
    ({ name, type }) => type === "varchar" && values.some((one) => one?.[name] === ""),
  );
  return (
    column &&
    `a partition has empty text for \`${column.name}\`, which some readers take for NULL. Write NULL or a value there`
  );
}

/** A Delta table's rows. `objects` are those of its folder. */
export function filesOfState(state: DeltaState, objects: StoredObject[]): TableFiles {
  const reason = objection(state);
  if (reason) throw new UnreadableTable(`it is a Delta table that ${reason}`);

  const byPath = new Map(objects.map((object) => [object.path, object]));
  function objectAt(path: string): StoredObject {
    const object = byPath.get(path);
    if (!object)
      throw new UnreadableTable(`its Delta log names ${fileName(path)}, which is not in its folder`);
    return object;
  }
  const files = [...state.files].map(([path, action]): DataFile => {
    const values = Object.entries(action.partitionValues ?? {}).map(([name, value]) => [name, value || null]);
    return {
      object: objectAt(path),
      partition: Object.fromEntries(values),
      isPartitionFirst: true,
      vector: vectorOf(action, objectAt),
    };
  });
  const fields = deltaFields(state.metaData.schemaString);
  return { format: "declared", files, fields, ambiguity: emptyPartition(state, fields) };
}

/** The newest version of a Delta table, by its log. */
export async function deltaTable(objects: StoredObject[], signal: AbortSignal): Promise<TableFiles> {
  return filesOfState(await readState(objects, signal), objects);
}
