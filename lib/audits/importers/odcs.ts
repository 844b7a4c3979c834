import { invalid } from "@/lib/platform/errors";
import { asList, asNumber, asText, field, oneOrMany, spell } from "../reports/loose";
import { recordOf } from "./dbt-test";
import { type Element, translateQuality } from "./odcs-quality";
import { Arguments, type Importer, lookUp, type Rule, refuse, refused, type Translation } from "./rule";
import { expression, quoted, rangeCheck, within } from "./sql";

const SENSITIVE = ["restricted", "confidential", "sensitive", "secret", "pii"];
const UNITS = /^(?:(s)(?:ec(?:ond)?s?)?|(m)in(?:ute)?s?|(h)(?:r|our)?s?|(d)(?:ays?)?|(w)(?:eeks?)?)$/;

const physical = (element: unknown): string =>
  spell(field(element, "physicalName") ?? field(element, "name") ?? "unnamed");
const propertiesOf = (element: unknown): unknown[] => asList(field(element, "properties"));

function find(elements: unknown[], name: string): unknown {
  return elements.find((element) =>
    ["id", "name", "physicalName"].some((key) => field(element, key) === name),
  );
}

/** `table.column`, or `schema/table/properties/column`, by logical name or id. */
function resolve(objects: unknown[], reference: unknown): { table: string; column: string } {
  const text = asText(reference) ?? "";
  const [, table, column] =
    /^\/?schema\/([^/]+)\/properties\/([^/]+)$/.exec(text) ?? /^([^./#]+)\.([^./#]+)$/.exec(text) ?? [];
  if (!table || !column) return refuse(`\`${text}\` is not a column of this contract`);
  const object = find(objects, table);
  const property = find(propertiesOf(object), column);
  return { table: object ? physical(object) : table, column: property ? physical(property) : column };
}

function translateRelationship(
  relationship: unknown,
  { table, column }: Element,
  objects: unknown[],
): Translation {
  const ends = (key: string) => oneOrMany(field(relationship, key)).map((end) => resolve(objects, end));
  const from = column ? [column] : ends("from").map((end) => end.column);
  const to = ends("to");
  const [parent] = to;
  if (!parent || from.length !== to.length) return refuse("its `from` and `to` do not pair up");
  if (to.length === 1)
    return { type: "relationships", column: from[0] ?? "", to: parent.table, field: parent.column };
  const filled = from.map((name) => `child.${quoted(name)} IS NOT NULL`);
  const equal = to.map((end, at) => `parent.${quoted(end.column)} = child.${quoted(from[at] ?? "")}`);
  const match = `SELECT 1 FROM ${quoted(parent.table)} AS parent WHERE ${equal.join(" AND ")}`;
  const orphan = [...filled, `NOT EXISTS (${match})`].join(" AND ");
  return { type: "sql", query: `SELECT child.* FROM ${quoted(table)} AS child WHERE ${orphan}` };
}

function translateOption(key: string, options: Arguments, column: string): Translation {
  const [min, max] = [undefined, undefined];
  const length = `length(${quoted(column)})`;
  // In version 3.0, `exclusiveMinimum` is a flag on `minimum`. Since 3.1 it is a bound of its own.
  const strict = (flag: string): boolean => options.any(flag) === true;
  const translate = lookUp<() => Translation>(
    {
      minimum: () =>
        rangeCheck(column, { min: options.bound(key), max, strictMin: strict("exclusiveMinimum") }),
      maximum: () =>
        rangeCheck(column, { min, max: options.bound(key), strictMax: strict("exclusiveMaximum") }),
      exclusiveMinimum: () => rangeCheck(column, { min: options.bound(key), max, strictMin: true }),
      exclusiveMaximum: () => rangeCheck(column, { min, max: options.bound(key), strictMax: true }),
      minLength: () => expression(within(length, { min: options.number(key), max })),
      maxLength: () => expression(within(length, { min, max: options.number(key) })),
      multipleOf: () => expression(`CAST(${quoted(column)} AS decimal(38, 12)) % ${options.number(key)} = 0`),
      pattern: () => ({ type: "pattern", column, regex: options.text(key) }),
    },
    key,
  );
  return translate ? translate() : refuse("no check is equivalent to it");
}

/** The rules of an object or a property, with those of whatever it holds. */
function rulesOf(element: unknown, at: Element, place: string, objects: unknown[]): Rule[] {
  const { table, column } = at;
  const rules: Rule[] = [];
  const add = (what: string, translate: Rule["translate"]) =>
    rules.push({ table, label: `${place}, ${what}`, translate });

  const key = propertiesOf(element)
    .filter((property) => field(property, "primaryKey") === true)
    .toSorted(
      (a, b) =>
        (asNumber(field(a, "primaryKeyPosition")) ?? 0) - (asNumber(field(b, "primaryKeyPosition")) ?? 0),
    );
  if (key.length > 0)
    add("primaryKey", () => (column ? refuse("it is a key inside a column") : { key: key.map(physical) }));
  if (column) {
    if (field(element, "required") === true) add("required", () => ({ type: "not_null", column }));
    if (field(element, "unique") === true) add("unique", () => ({ type: "unique", column }));
    const classification = asText(field(element, "classification"))?.toLowerCase() ?? "";
    if (SENSITIVE.includes(classification)) add("classification", () => ({ sensitive: column }));
    const options = recordOf(field(element, "logicalTypeOptions"));
    for (const [option, value] of Object.entries(options)) {
      if (option.startsWith("exclusive") && typeof value === "boolean") continue;
      add(`logicalTypeOptions.${option}`, () => translateOption(option, new Arguments(options), column));
    }
  }
  for (const [index, quality] of oneOrMany(field(element, "quality")).entries()) {
    const kind = ["name", "metric", "rule", "type"].map((name) => asText(field(quality, name))).find(Boolean);
    add(`quality[${index}]${kind ? ` ${kind}` : ""}`, () => translateQuality(quality, at));
  }
  for (const [index, relationship] of oneOrMany(field(element, "relationships")).entries()) {
    add(`relationships[${index}]`, () => translateRelationship(relationship, at, objects));
  }

  const inner = [...propertiesOf(element), ...oneOrMany(field(element, "items"))].flatMap((property) =>
    rulesOf(property, { table, column: physical(property) }, `${place}.${physical(property)}`, objects),
  );
  const nested = ({ label }: Rule) => refused(table, label, "it is about a field inside a column");
  return [...rules, ...(column ? inner.map(nested) : inner)];
}

function slaRule(sla: unknown, index: number): Rule {
  const property = asText(field(sla, "property")) ?? "unnamed";
  const translate = (): Translation => {
    if (!["latency", "ly", "freshness"].includes(property.toLowerCase()))
      refuse("no check or setting holds this promise");
    const unit = UNITS.exec(asText(field(sla, "unit"))?.toLowerCase() ?? "")
      ?.slice(1)
      .find(Boolean);
    const value = asNumber(field(sla, "value"));
    return unit && value
      ? { freshness: `${value}${unit}` }
      : refuse("it needs a number, and a unit from seconds to weeks");
  };
  return { table: null, label: `slaProperties[${index}], ${property}`, translate };
}

export const odcs: Importer = {
  title: "an Open Data Contract Standard v3 contract",
  detect: (content) => field(content, "kind") === "DataContract",

  read(contract, { label }) {
    const version = spell(field(contract, "apiVersion") ?? "unstated");
    if (!/^v?3(\.|$)/.test(version)) {
      throw invalid(`${label} has the \`apiVersion\` ${version}. Tidegate reads version 3 of the standard.`);
    }
    const objects = oneOrMany(field(contract, "schema"));
    const rules = [
      ...objects.flatMap((object) =>
        rulesOf(object, { table: physical(object), column: null }, physical(object), objects),
      ),
      ...oneOrMany(field(contract, "slaProperties")).map(slaRule),
    ];
    if (objects.length + rules.length === 0) {
      throw invalid(`${label} has no \`schema\` and no \`slaProperties\`, so there is nothing to import.`);
    }
    const name = asText(field(contract, "name")) ?? asText(field(contract, "dataProduct"));
    return { name, tables: objects.map(physical), rules };
  },
};
