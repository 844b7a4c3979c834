export const MODES = ["swap", "upsert", "partition", "replace", "append"] as const;
export type Mode = (typeof MODES)[number];

export type Row = { id: number; day: number; value: number };

/** `base` is how many changes the table had seen when its branch was opened. */
export type Batch = { id: string; key: number; rows: Row[]; base: number };

type Live = Batch & { rowsBefore: Row[]; raisedFrom?: number | null };

/** What one table and its watermark must hold, worked out in memory. A batch proposes its key. */
export class LoadModel {
  rows: Row[] = [];
  watermark: number | null = null;
  readonly live: Live[] = [];
  /** The rows of each publish and each rollback so far. */
  readonly changes: Row[][] = [];
  readonly submittedKeys = new Set<number>();

  constructor(readonly mode: Mode) {}

  /** In these modes, the test opens each branch as a backfill's. */
  get isByBatch(): boolean {
    return this.mode === "append" || this.mode === "partition";
  }

  private get isWhole(): boolean {
    return this.mode === "swap" || this.mode === "replace";
  }

  private replaces(rows: Row[], old: Row): boolean {
    if (this.mode === "upsert") return rows.some(({ id }) => id === old.id);
    if (this.mode === "partition") return rows.some(({ day }) => day === old.day);
    return this.isWhole;
  }

  isLive(key: number): boolean {
    return this.live.some((batch) => batch.key === key);
  }

  isStale({ rows, base }: Batch): boolean {
    return this.changes
      .slice(base)
      .some((change) => this.isWhole || change.some((row) => this.replaces(rows, row)));
  }

  /** It would carry the watermark past a key that is not live. */
  isOutOfTurn({ key }: Batch): boolean {
    const isPassed = (other: number) => other > (this.watermark ?? 0) && other < key && !this.isLive(other);
    return this.isByBatch && [...this.submittedKeys].some(isPassed);
  }

  publish(batch: Batch): void {
    const raises = batch.key > (this.watermark ?? 0);
    this.live.push({ ...batch, rowsBefore: this.rows, raisedFrom: raises ? this.watermark : undefined });
    this.rows = [...this.rows.filter((row) => !this.replaces(batch.rows, row)), ...batch.rows];
    this.changes.push(batch.rows);
    if (raises) this.watermark = batch.key;
  }

  rollBack(): void {
    const newest = this.live.pop();
    if (!newest) return;
    this.rows = newest.rowsBefore;
    this.changes.push(newest.rows);
    const { raisedFrom } = newest;
    if (raisedFrom !== undefined && (raisedFrom ?? 0) < (this.watermark ?? 0)) this.watermark = raisedFrom;
  }
}
