import { closest, distance } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter } from "yaml";
import { z } from "zod";
import { invalid, messageOf } from "../common/errors";
import { decodeText, listNames, truncate } from "../common/text";
import { formatPath } from "../common/validate";
import { contentOf, explainYamlFault, parseYaml, YamlLimitError } from "../common/yaml";
import { Definition, type DefinitionInput } from "./definition";

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_FAULTS = 10;

type Path = readonly PropertyKey[];
type Fault = { path: Path; message: string };
type JsonSchema = z.core.JSONSchema.BaseSchema;

export type LineFault = { line: number; message: string };
type Reading = { definitions: DefinitionInput[]; faults: LineFault[] };

let jsonSchema: JsonSchema | undefined;

/** The schemas that could describe the value at `path` of a definition. */
export function definitionSchemasAt(definition: unknown, path: Path): JsonSchema[] {
  jsonSchema ??= z.toJSONSchema(Definition, { io: "input", unrepresentable: "any" });
  return schemasAt(jsonSchema, definition, path);
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((at, key) => (at as Record<PropertyKey, unknown> | undefined)?.[key], value);
}

/** The schemas that could describe the value at `path`. Of a union, the one with its `type`, if any. */
function schemasAt(schema: JsonSchema, value: unknown, path: Path): JsonSchema[] {
  const options = schema.oneOf ?? schema.anyOf;
  if (options) {
    const type = valueAt(value, ["type"]);
    const chosen = options.filter((option) => valueAt(option, ["properties", "type", "const"]) === type);
    return (chosen.length ? chosen : options).flatMap((option) => schemasAt(option, value, path));
  }
  const [key, ...rest] = path;
  if (key === undefined) return [schema];
  const child = typeof key === "number" ? schema.items : schema.properties?.[String(key)];
  return typeof child === "object" ? schemasAt(child as JsonSchema, valueAt(value, [key]), rest) : [];
}

function suggest(word: string, known: string[]): string {
  if (known.length === 0) return "";
  const nearest = closest(word.slice(0, 100), known);
  const isNear = distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  return isNear ? ` Did you mean \`${nearest}\`?` : ` The choices are ${listNames(known, 30)}.`;
}

function faultsOf(issue: z.core.$ZodIssue, input: unknown): Fault[] {
  const { path } = issue;
  const schemas = definitionSchemasAt(input, path);
  if (issue.code === "unrecognized_keys") {
    const known = schemas.flatMap(({ properties }) => Object.keys(properties ?? {}));
    return issue.keys.slice(0, MAX_FAULTS).map((key) => ({
      path: [...path, key],
      message: `is not a known key.${suggest(key, known)}`,
    }));
  }
  const value = valueAt(input, path);
  if (value === undefined && issue.code !== "custom") return [{ path, message: "is required" }];
  const choices = schemas.flatMap((schema) => schema.enum ?? schema.const ?? []).map(String);
  if (typeof value === "string" && choices.length > 0 && !choices.includes(value)) {
    return [{ path, message: `cannot be \`${value}\`.${suggest(value, choices)}` }];
  }
  if (issue.code === "invalid_type" && issue.expected === "array")
    return [{ path, message: `must be a list${typeof value === "string" ? `, such as [${value}]` : ""}` }];
  return [{ path, message: issue.message }];
}

function findFaults(input: unknown): Fault[] {
  return (Definition.safeParse(input).error?.issues ?? [])
    .slice(0, MAX_FAULTS)
    .flatMap((issue) => faultsOf(issue, input))
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) => ({
      path,
      message: truncate(`${formatPath(path) || "the definition"}: ${message}`, 500),
    }));
}

/** A definition sent as JSON. It is refused in the same words as a file. */
export const DefinitionBody = z.preprocess((input) => {
  const faults = findFaults(input).map(({ message }) => message);
  if (faults.length > 0) throw invalid(`The body is not valid. ${faults.join("; ")}`);
  return input;
}, Definition);

/** Where `path` is written, or else the nearest thing around it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

function readDocument(document: Document, text: string, lineAt: (offset: number) => number): Reading {
  const notYaml = (offset: number, cause: string): Reading => ({
    definitions: [],
    faults: [{ line: lineAt(offset), message: `not valid YAML: ${truncate(cause, 500)}` }],
  });
  const [syntax] = [...document.errors, ...document.warnings];
  if (syntax) return notYaml(syntax.pos[0], explainYamlFault(syntax.message, text));
  let input: unknown;
  try {
    input = contentOf(document);
  } catch (error) {
    return notYaml(offsetOf(document, []), messageOf(error));
  }
  const faults = findFaults(input).map(({ path, message }) => ({
    line: lineAt(offsetOf(document, path)),
    message,
  }));
  return { definitions: faults.length > 0 ? [] : [input as DefinitionInput], faults };
}

const isFilled = ({ contents, errors }: Document): boolean =>
  errors.length > 0 || (contents !== null && (!isScalar(contents) || contents.value !== null));

/** One definition for each YAML document, or the faults that keep it from being one. */
export function readPipelineText(text: string): Reading & { lineOf(path: Path): number } {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  let documents: Document[];
  try {
    documents = parseYaml(text.replace(/\r\n?/g, "\n"), lineCounter).filter(isFilled);
  } catch (error) {
    if (!(error instanceof YamlLimitError)) throw error;
    const fault = { line: lineAt(error.offset), message: `the text is ${error.message}` };
    return { definitions: [], faults: [fault], lineOf: () => 1 };
  }
  let faults = 0;
  const readings = documents.flatMap((document) => {
    const reading = faults < MAX_FAULTS ? readDocument(document, text, lineAt) : undefined;
    faults += reading?.faults.length ?? 0;
    return reading ?? [];
  });
  return {
    definitions: readings.flatMap(({ definitions }) => definitions),
    faults: readings.flatMap(({ faults }) => faults).slice(0, MAX_FAULTS),
    lineOf: (path) => (documents[0] ? lineAt(offsetOf(documents[0], path)) : 1),
  };
}

/** Throws only what is wrong with the file as a whole. */
export function readPipelineFile(bytes: Uint8Array, fileName: string): Reading {
  if (bytes.length > MAX_FILE_BYTES) throw invalid(`${fileName} is past the file size limit of 2 MB.`);
  const { definitions, faults } = readPipelineText(decodeText(bytes, fileName));
  if (definitions.length + faults.length === 0)
    throw invalid(`${fileName} is empty. A pipeline needs at least a \`name\`.`);
  return { definitions, faults };
}

/** The definitions in a pipeline file. Each fault is a line of the error. */
export function parsePipelineFile(bytes: Uint8Array, fileName: string): DefinitionInput[] {
  const { definitions, faults } = readPipelineFile(bytes, fileName);
  if (faults.length > 0) {
    throw invalid(faults.map(({ line, message }) => `${fileName}:${line}: ${message}`).join("\n"));
  }
  return definitions;
}
