import type { NewResult } from "../results";

/** A file that was sent, parsed. `label` names it in a message. */
export type Document = { label: string; content: unknown };

/** One tool's result file. */
export type Format = {
  name: string;
  /** How a message names it. */
  title: string;
  detect(content: unknown): boolean;
  /** Whether this is a file that explains the results, and holds none. */
  isCompanion(content: unknown): boolean;
  /** `run` tells two runs with equal results apart. Throws a 400 if the file holds no outcome. */
  read(document: Document, companions: Document[]): { run: string | null; results: NewResult[] };
};
