import DataLoader from "dataloader";
import { oncePerSnapshot, type Tx } from "./client";

type Read<Key, Row> = {
  /** Calls with the same name must have the same `all` and `isFor`. */
  name: unknown[];
  all(keys: readonly Key[]): Promise<Row[]>;
  isFor(key: Key): (row: Row) => boolean;
};

/** The rows for one key. Within a `snapshot`, keys that are asked for at once share a statement, and none is read twice. */
export async function readBatched<Key, Row>(tx: Tx, key: Key, read: Read<Key, Row>): Promise<Row[]> {
  const readEach = async (keys: readonly Key[]): Promise<Row[][]> => {
    const rows = await read.all(keys);
    return keys.length === 1 ? [rows] : keys.map((one) => rows.filter(read.isFor(one)));
  };
  const loader = await oncePerSnapshot(
    tx,
    read.name,
    async () => new DataLoader(readEach, { cacheKeyFn: (one) => JSON.stringify(one) }),
  );
  return loader.load(key);
}
