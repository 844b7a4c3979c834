import type { Cell, Grid } from "@/lib/client/csv";

const GROUPED_NUMBER = /^-?\d{1,3}(,\d{3})+(\.\d+)?$/;

function textOf(node: Node): string {
  if (node instanceof HTMLTimeElement) return node.dateTime;
  if (node instanceof HTMLDataElement) return node.value;
  if (!(node instanceof Element)) return node.nodeValue ?? "";
  const text = [...node.childNodes].map(textOf).join("");
  return getComputedStyle(node).display === "inline" ? text : ` ${text} `;
}

function cellOf(cell: HTMLTableCellElement | undefined): Cell {
  const text = cell ? textOf(cell).replace(/\s+/g, " ").trim() : "";
  return GROUPED_NUMBER.test(text) ? text.replaceAll(",", "") : text;
}

/** A table as it is drawn, with each `<time>` and `<data>` as its exact value, and without its buttons' column. */
export function readCells(table: HTMLTableElement | null): Grid {
  const [head, ...rows] = table?.rows ?? [];
  const columns = [...(head?.cells ?? [])].filter((cell) => cellOf(cell) !== "Actions");
  return {
    header: columns.map((cell) => String(cellOf(cell))),
    rows: rows.map(({ cells }) => columns.map(({ cellIndex }) => cellOf(cells[cellIndex]))),
  };
}
