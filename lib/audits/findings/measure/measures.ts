/** With fewer live rows, too little is usual yet to tell more than a change of unit. */
export const FEWEST_LIVE_ROWS = 100;
/** With fewer, not even that. */
export const FEWEST_SCALED_ROWS = 30;
/** A smaller load says too little about its source. */
export const FEWEST_NEW_ROWS = 30;

/** A time is in milliseconds. Of an `opaque` value, such as JSON, only its presence is known. */
export type Cell = number | string | null;
export type Row = Cell[];

export type Field = {
  name: string;
  kind: "number" | "time" | "text" | "opaque";
  isKey: boolean;
  isInteger: boolean;
};

/** About how many rows there are, and a fair sample of them. */
export type Sample = { count: number; rows: Row[] };

/** What findings are made from. It holds values of the data, and so is never stored. */
export type Measures = {
  fields: Field[];
  added: Sample;
  removed: Sample;
  /** `before` has the same rows as they are live. */
  changed: Sample & { before: Row[] };
  /** For each field, in about how many rows it changed. */
  changedIn: number[];
  /** How many live rows the version stands in for: all of them, or those that a delta replaces. */
  replaced: number;
  live: Sample;
  /** The field along which new rows arrive, and a sample of the last live rows along it, oldest first. */
  arrival?: { field: number; rows: Row[]; rate: number };
  isSampled: boolean;
};

export const rateOf = ({ count, rows }: Sample): number => (count > 0 ? rows.length / count : 1);
