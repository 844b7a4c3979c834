import { type Fields, fieldsOf, isFields, listOf, textOf } from "./values";

const HIDDEN = "***";
/** What a test or a column's profile may show, since it is no value from the data. */
const HARMLESS = new Set(
  "assertion name type column success status severity contentType nullCount distinctCount count".split(" "),
);

/** What a table's pipeline does not keep: any value, or those of some columns. */
export type Discretion = { table: string; samples: boolean; sensitive: string[] };

const wordsOf = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim()} `;

/** Whether text speaks of one of these names, in any letter case: bare, quoted, qualified or in an expression. */
export function mentions(text: string, names: readonly string[]): boolean {
  const words = wordsOf(text);
  return names.some((name) => words.includes(wordsOf(name)));
}

const hideValues = (item: Fields): Fields =>
  Object.fromEntries(Object.entries(item).map(([key, value]) => [key, HARMLESS.has(key) ? value : HIDDEN]));

/**
 * Hides, in place, the values that an event's tests and profiles took from sensitive columns. A table is
 * known by a part of the dataset's name, so a branch or an alias does not uncover it.
 */
export function hideSensitive(event: unknown, discretions: readonly Discretion[]): void {
  const { inputs, outputs, dataset, run } = fieldsOf(event);
  const touched: Discretion[] = [];
  for (const one of [...listOf(inputs), ...listOf(outputs), fieldsOf(dataset)]) {
    const name = (textOf(one.name) ?? "").replace(/__dbt_\w+/, "");
    const own = discretions.filter(({ table }) => mentions(name, [table]));
    if (own.length === 0) continue;
    touched.push(...own);
    const isOpen = (column: unknown, text = ""): boolean =>
      typeof column === "string" &&
      own.every(({ samples, sensitive }) => samples && !mentions(`${column} ${text}`, sensitive));
    for (const facets of [one.facets, one.inputFacets, one.outputFacets].map(fieldsOf)) {
      for (const item of listOf(fieldsOf(facets.dataQualityAssertions).assertions)) {
        if (!isOpen(item.column, JSON.stringify(item))) Object.assign(item, hideValues(item));
      }
      for (const [column, item] of Object.entries(
        fieldsOf(fieldsOf(facets.dataQualityMetrics).columnMetrics),
      )) {
        if (isFields(item) && !isOpen(column)) Object.assign(item, hideValues(item));
      }
    }
  }
  // A run's own tests name no column.
  const tests = touched.length > 0 ? listOf(fieldsOf(fieldsOf(fieldsOf(run).facets).test).tests) : [];
  for (const item of tests) Object.assign(item, hideValues(item));
}
