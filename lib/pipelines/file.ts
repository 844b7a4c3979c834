import { closest, distance } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter, parseAllDocuments } from "yaml";
import { z } from "zod";
import { invalid, messageOf } from "@/lib/platform/errors";
import { decodeText, listNames, truncate } from "@/lib/platform/text";
import { formatPath } from "@/lib/platform/validate";
import { Definition, type DefinitionInput } from "./definition";

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_ALIAS_COUNT = 1000;
const MAX_FAULTS = 10;

type Path = readonly PropertyKey[];
type Fault = { path: Path; message: string };
type JsonSchema = z.core.JSONSchema.BaseSchema;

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
  const nearest = closest(word, known);
  const isNear = distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  return isNear ? ` Did you mean \`${nearest}\`?` : ` The choices are ${listNames(known, 30)}.`;
}

function faultsOf(issue: z.core.$ZodIssue, input: unknown): Fault[] {
  const { path } = issue;
  const schemas = schemasAt(z.toJSONSchema(Definition, { io: "input", unrepresentable: "any" }), input, path);
  if (issue.code === "unrecognized_keys") {
    const known = schemas.flatMap(({ properties }) => Object.keys(properties ?? {}));
    return issue.keys.map((key) => ({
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
  return [{ path, message: issue.message }];
}

/** Where `path` is written, or else the nearest thing around it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

function readDocument(document: Document, place: (offset: number) => string): DefinitionInput {
  const [syntax] = [...document.errors, ...document.warnings];
  if (syntax) throw invalid(`${place(syntax.pos[0])}: not valid YAML: ${syntax.message}`);
  let input: unknown;
  try {
    input = document.toJS({ maxAliasCount: MAX_ALIAS_COUNT });
  } catch (error) {
    const cause = messageOf(error).replace(
      /^Excessive alias.*/,
      `past the alias limit of ${MAX_ALIAS_COUNT}`,
    );
    throw invalid(`${place(offsetOf(document, []))}: not valid YAML: ${cause}`);
  }

  const issues = Definition.safeParse(input).error?.issues.slice(0, MAX_FAULTS);
  if (!issues) return input as DefinitionInput;
  const lines = issues
    .flatMap((issue) => faultsOf(issue, input))
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) => {
      const fault = truncate(`${formatPath(path) || "the definition"}: ${message}`, 500);
      return `${place(offsetOf(document, path))}: ${fault}`;
    });
  throw invalid(lines.join("\n"));
}

/** The definitions in a pipeline file, one for each YAML document. Each fault is a line of the error. */
export function parsePipelineFile(bytes: Uint8Array, fileName: string): DefinitionInput[] {
  if (bytes.length > MAX_FILE_BYTES) throw invalid(`${fileName} is past the file size limit of 2 MB.`);
  const text = decodeText(bytes, fileName).replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const place = (offset: number): string => `${fileName}:${lineCounter.linePos(offset).line}`;
  const definitions = [...parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false })]
    .filter(({ contents, errors }) => errors.length > 0 || !isScalar(contents) || contents.value !== null)
    .map((document) => readDocument(document, place));
  if (definitions.length === 0) throw invalid(`${fileName} is empty. A pipeline needs at least a \`name\`.`);
  return definitions;
}
