import { randomUUID } from "node:crypto";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { describeBytes } from "@/lib/model/common/byte-size";
import { UnreadableTable } from "./lake";
import { unlessAborted } from "./limits";

/** A file to keep. `size` is the room to set aside, until `write` has shown how much it takes. */
export type Wanted = { key: string; size: number; write(path: string, signal: AbortSignal): Promise<void> };

type Entry = {
  path: string;
  size: number;
  holders: number;
  isWritten: boolean;
  written: Promise<void>;
  stop: AbortController;
};

const sizeOf = (files: { size: number }[]): number => files.reduce((sum, { size }) => sum + size, 0);

function explainFullDisk(error: unknown): never {
  if ((error as NodeJS.ErrnoException | undefined)?.code !== "ENOSPC") throw error;
  throw new Error(
    "there is no space left on the disk of Tidegate's cache. Make room, move TIDEGATE_CACHE_DIR, or lower TIDEGATE_CACHE_SIZE",
  );
}

/** Local files, up to a total size. The least recently used go first, and none goes while it is held. */
export class FileCache {
  /** In order of last use. */
  readonly #entries = new Map<string, Entry>();
  #waiting: (() => void)[] = [];

  constructor(
    readonly folder: string,
    readonly capacity: number,
  ) {}

  /** Holds the files while `work` runs. Room is taken for all at once, so two callers never wait on each other. */
  async holding<Result>(
    files: Wanted[],
    signal: AbortSignal,
    work: (pathOf: (key: string) => string) => Promise<Result>,
  ): Promise<Result> {
    const wanted = new Map(files.map((file) => [file.key, file]));
    const needed = sizeOf([...wanted.values()]);
    if (needed > this.capacity) {
      throw new UnreadableTable(
        `it reads ${describeBytes(needed)} of files, and the cache holds ${describeBytes(this.capacity)}. Raise TIDEGATE_CACHE_SIZE, or use Trino as the store's engine`,
      );
    }
    const heldByOthers = () =>
      sizeOf([...this.#entries].flatMap(([key, entry]) => (entry.holders && !wanted.has(key) ? entry : [])));
    signal.throwIfAborted();
    while (needed + heldByOthers() > this.capacity) {
      await unlessAborted(new Promise<void>((wake) => this.#waiting.push(wake)), signal);
    }
    const held = new Map([...wanted].map(([key, file]) => [key, this.#hold(file)]));
    try {
      const written = [...held.values()].map(({ written }) => written);
      await unlessAborted(Promise.all([this.#evict(), ...written]), signal).catch(explainFullDisk);
      return await work((key) => (held.get(key) as Entry).path);
    } finally {
      for (const [key, entry] of held) this.#release(key, entry);
      for (const wake of this.#waiting.splice(0)) wake();
    }
  }

  #hold(file: Wanted): Entry {
    const entry = this.#entries.get(file.key) ?? this.#start(file);
    entry.holders += 1;
    this.#entries.delete(file.key);
    this.#entries.set(file.key, entry);
    return entry;
  }

  #start({ size, write }: Wanted): Entry {
    const path = join(this.folder, randomUUID());
    const stop = new AbortController();
    const written = write(path, stop.signal).then(async () => {
      entry.size = (await stat(path)).size;
      entry.isWritten = true;
    });
    const entry: Entry = { path, size, holders: 0, isWritten: false, written, stop };
    return entry;
  }

  #release(key: string, entry: Entry): void {
    entry.holders -= 1;
    if (entry.holders > 0 || entry.isWritten) return;
    this.#entries.delete(key);
    entry.stop.abort();
    entry.written.finally(() => rm(entry.path, { force: true })).catch(() => undefined);
  }

  async #evict(): Promise<void> {
    let excess = sizeOf([...this.#entries.values()]) - this.capacity;
    const removals: Promise<void>[] = [];
    for (const [key, entry] of this.#entries) {
      if (excess <= 0) break;
      if (entry.holders > 0) continue;
      this.#entries.delete(key);
      excess -= entry.size;
      removals.push(rm(entry.path, { force: true }));
    }
    await Promise.all(removals);
  }
}
