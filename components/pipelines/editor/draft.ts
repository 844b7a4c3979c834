import { Document, isAlias, isMap, isScalar, isSeq, type YAMLMap, type YAMLSeq } from "yaml";
import type { SuggestedCheck } from "@/lib/client/definitions";
import { parseYaml, YamlLimitError } from "@/lib/client/yaml";

type Check = SuggestedCheck["check"];
export type Basics = { name: string; store: string; target: string };
export type Addition = { table: string; key?: string[]; checks: Check[] };

const BASICS = ["name", "store", "target"] as const;
const print = (document: Document): string => document.toString({ lineWidth: 0 });

function documentsIn(text: string): Document[] {
  try {
    return parseYaml(text);
  } catch (error) {
    if (error instanceof YamlLimitError) return [];
    throw error;
  }
}

/** Null where the text is too broken to be changed without losing some of it. */
function parse(text: string): Document | null {
  const [document, second] = documentsIn(text);
  if (!document || second || document.errors.length > 0) return null;
  if (document.contents === null) document.contents = new Document({}).contents;
  return isMap(document.contents) ? document : null;
}

export function readBasics(text: string): Basics | null {
  const document = parse(text);
  const read = (key: string): string => String(document?.get(key) ?? "");
  return document && { name: read("name"), store: read("store"), target: read("target") };
}

/** Changes only these keys, so that comments and the rest stay as they were typed. */
export function writeBasics(text: string, changes: Partial<Basics>): string {
  const document = parse(text);
  if (!document) return text;
  const { items } = document.contents as YAMLMap;
  for (const [at, key] of BASICS.entries()) {
    const value = changes[key];
    if (value === undefined) continue;
    if (value === "" && key !== "name") document.delete(key);
    else if (document.has(key)) document.set(key, document.createNode(value));
    else items.splice(at, 0, document.createPair(key, value));
  }
  return print(document);
}

/** The listed tables that are in the target. Another schema may have their namesakes. */
function targetTables(document: Document | null): YAMLMap[] {
  const [tables, target] = [document?.get("tables"), document?.get("target")];
  return isSeq(tables)
    ? tables.items.filter(isMap).filter((item) => (item.get("schema") ?? target) === target)
    : [];
}

const tableIn = (document: Document, table: string): YAMLMap | undefined =>
  targetTables(document).find((item) => item.get("name") === table);

/** What the draft says of a table already, or null if it does not list it. */
export function readTable(
  text: string,
  table: string,
): { hasKey: boolean; has(check: Check): boolean } | null {
  const document = parse(text);
  const listed = document && tableIn(document, table);
  if (!listed) return null;
  const checks = listed.get("checks");
  const written = isSeq(checks) ? checks.items.filter(isMap) : [];
  return {
    hasKey: listed.has("key"),
    has: ({ type, column }) =>
      written.some((check) => check.get("type") === type && check.get("column") === column),
  };
}

function listAt(document: Document, map: YAMLMap, key: string): YAMLSeq {
  const written = map.get(key);
  // A list that is shared by an alias gets a copy, so that it neither is lost nor grows for the others.
  if (isAlias(written)) map.set(key, document.createNode(written.toJS(document)));
  if (!isSeq(map.get(key))) map.set(key, document.createNode([]));
  const list = map.get(key) as YAMLSeq;
  if (list.items.every(isScalar)) list.flow = false;
  return list;
}

export function addToTable(text: string, { table, key, checks }: Addition): string {
  const document = parse(text);
  if (!document) return text;
  let listed = tableIn(document, table);
  if (!listed) {
    listed = document.createNode({ name: table }) as YAMLMap;
    listAt(document, document.contents as YAMLMap, "tables").add(listed);
  }
  if (key && !listed.has("key")) {
    listed.items.splice(1, 0, document.createPair("key", document.createNode(key, { flow: true })));
  }
  for (const check of checks)
    listAt(document, listed, "checks").add(document.createNode(check, { flow: true }));
  return print(document);
}

export function readTableNames(text: string): string[] {
  return targetTables(parse(text)).map((table) => String(table.get("name")));
}
