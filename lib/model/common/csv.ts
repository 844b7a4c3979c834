import Papa from "papaparse";

export type Cell = string | number | boolean | Date | null | undefined;

const OPTIONS: Papa.UnparseConfig = {
  // A spreadsheet runs text that starts like this as a formula, even inside quotes. A negative number is none.
  escapeFormulae: /^(?!-\d+(?:\.\d+)?$)(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/,
  // Semicolons and tabs separate cells in some locales.
  quotes: (cell) => typeof cell === "string" && /[;\t]/.test(cell),
};

/** One line of RFC 4180, with its line end. Text stays text: what looks like a formula gets a leading `'`. */
export const csvLine = (cells: readonly Cell[]): string => `${Papa.unparse([cells], OPTIONS)}\r\n`;

/** The byte-order mark is what makes Excel read UTF-8. */
export function toCsv(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return `\uFEFF${[header, ...rows].map(csvLine).join("")}`;
}
