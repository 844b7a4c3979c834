import type { DefinitionInput } from "@/lib/model/pipelines/definition";

/** A table or a view, as a query. Its lineage is read from the same text that builds it. */
export type Model = {
  name: string;
  /** Each column's expression, over `alias.column`. */
  columns: Record<string, string>;
  /** From the FROM on. Each table is `schema.table` with a one-letter alias; `:as_of` is the run's time. */
  from: string;
};

export type ShopPipeline = {
  definition: DefinitionInput & { target: string; owner: string };
  models: Model[];
};

export function queryOf({ columns, from }: Model, asOf: Date): string {
  const list = Object.entries(columns).map(([name, expression]) => `${expression} as ${name}`);
  return `select\n  ${list.join(",\n  ")}\nfrom ${from.replaceAll(":as_of", `'${asOf.toISOString()}'`)}`;
}

/** The tables that it reads, by alias. */
export function sourcesOf({ from }: Model): Map<string, string> {
  return new Map(
    [...from.matchAll(/\b(\w{2,}\.\w+) ([a-z])\b/g)].map(([, table = "", alias = ""]) => [alias, table]),
  );
}

export function columnsReadBy(model: Model, expression: string): { table: string; column: string }[] {
  const sources = sourcesOf(model);
  return [...new Set(expression.match(/\b[a-z]\.\w+/g))].map((reference) => ({
    table: sources.get(reference.charAt(0)) ?? "",
    column: reference.slice(2),
  }));
}
