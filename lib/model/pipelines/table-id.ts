/** A table as its store knows it. Compare these wherever two publishes or two pipelines meet. */
export type Table = { schema: string; name: string };

/** The live schemas of one publish or pipeline. `schemas` has the others, and may repeat the target. */
export type Scope = { target: string; schemas?: readonly string[] };

type Listed = { schema?: string; name: string };
type Defined = { target?: string | null; schemas?: readonly string[]; tables?: readonly (Listed | string)[] };

/** Every live schema of a definition or a scope, the target too, in the order in which they are locked. */
export function schemasOf({ target, schemas = [], tables = [] }: Defined): string[] {
  const named = [target, ...schemas, ...tables.map((table) => typeof table === "object" && table.schema)];
  return [...new Set(named.filter((schema) => typeof schema === "string"))].sort();
}

export const furtherSchemas = (definition: Defined): string[] =>
  schemasOf(definition).filter((schema) => schema !== definition.target);

export const isSameScope = (a: Defined, b: Defined): boolean =>
  a.target === b.target && JSON.stringify(schemasOf(a)) === JSON.stringify(schemasOf(b));

export function scopeOf(definition: Defined): Required<Scope> {
  return { target: definition.target ?? "", schemas: schemasOf(definition) };
}

/** What a table is called within one publish: its bare name in the target, and `schema.name` elsewhere. */
export function tableId({ target }: { target?: string | null }, { schema, name }: Listed): string {
  return schema === undefined || schema === target ? name : `${schema}.${name}`;
}

/** The inverse of `tableId`. A definition for which it would not be is refused. */
export function tableOf({ target, schemas = [] }: Scope, id: string): Table {
  const schema = schemas.find((one) => one !== target && id.startsWith(`${one}.`));
  return schema === undefined ? { schema: target, name: id } : { schema, name: id.slice(schema.length + 1) };
}

export const isSameTable = (a: Table, b: Table): boolean => a.schema === b.schema && a.name === b.name;

/** The id that a table has in a scope, if it can have one there. */
export function idIn(scope: Scope, table: Table): string | undefined {
  const id = tableId(scope, table);
  return isSameTable(tableOf(scope, id), table) ? id : undefined;
}

/** A definition's tables, each with its id as its `name`. */
export function tablesById<T extends Listed>(definition: { target?: string; tables: readonly T[] }) {
  return definition.tables.map(({ schema, ...table }) => ({
    ...table,
    name: tableId(definition, { schema, name: table.name }),
  }));
}
