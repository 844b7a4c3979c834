type Level<Row> = Map<string, Level<Row> | Row>;

/** Rows by a key of several parts. Joining the parts would make, and hash, a new string for each look-up. */
export class RowMap<Row extends object> {
  readonly rows: Row[] = [];
  private readonly root: Level<Row> = new Map();

  /** The row under this key, which is made if there is none. All keys must have the same length. */
  at(key: readonly string[], make: () => Row): Row {
    let found: Level<Row> | Row = this.root;
    for (let depth = 0; depth < key.length; depth++) {
      const level = found as Level<Row>;
      const part = key[depth] as string;
      let next: Level<Row> | Row | undefined = level.get(part);
      if (!next) {
        next = depth < key.length - 1 ? new Map() : this.add(make());
        level.set(part, next);
      }
      found = next;
    }
    return found as Row;
  }

  private add(row: Row): Row {
    this.rows.push(row);
    return row;
  }
}
