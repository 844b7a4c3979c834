import { basename } from "node:path";
import { Document, isScalar, LineCounter, visit, YAMLError } from "yaml";
import { invalid, messageOf } from "@/lib/model/common/errors";
import { decodeText, listNames, plural, storable, truncate } from "@/lib/model/common/text";
import { contentOf, explainYamlFault, parseYaml, YamlLimitError } from "@/lib/model/common/yaml";
import { parsePipelineFile } from "@/lib/model/pipelines/file";
import { quoteNonFinite } from "@/lib/platform/json-limits";
import { parseToolJson } from "../reports/json-file";
import { assemble, type Untranslated } from "./assemble";
import { dbtManifest } from "./dbt-manifest";
import { dbtSchema } from "./dbt-schema";
import { gxSuite } from "./gx";
import { odcs } from "./odcs";
import type { Source } from "./rule";

const IMPORTERS = [odcs, dbtManifest, dbtSchema, gxSuite];

export type ImportFile = { label: string; bytes: Uint8Array };
export type ImportOptions = { name?: string; store?: string; target?: string; table?: string };
export type Imported = {
  /** The pipeline file. */
  text: string;
  translated: number;
  untranslated: Untranslated[];
  /** What the file's opening comment says: the counts, guesses, and each rule that was left out. */
  summary: string[];
};

const spellNonFinite = (_: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isFinite(value) ? String(value) : value;

function documentsOf({ label, bytes }: ImportFile): unknown[] {
  const text = decodeText(bytes, label).replace(/\r\n?/g, "\n");
  if (/^\s*\{\s*"/.test(text)) return [parseToolJson(quoteNonFinite(text), label)];
  const lines = new LineCounter();
  try {
    return parseYaml(text, lines).flatMap((document) => {
      if (document.errors[0]) throw document.errors[0];
      const content = contentOf(document);
      // Importers read JSON's values, and YAML has more, such as times and sets.
      return content === null ? [] : [JSON.parse(JSON.stringify(content, spellNonFinite))];
    });
  } catch (error) {
    if (error instanceof YamlLimitError) throw invalid(`${label} is ${error.message}.`);
    const place = error instanceof YAMLError ? lines.linePos(error.pos[0]) : undefined;
    const cause =
      truncate(messageOf(error), 500) + (place ? ` at line ${place.line}, column ${place.col}` : "");
    throw invalid(`${label} is not valid YAML: ${explainYamlFault(cause, text)}.`);
  }
}

function readSources(file: ImportFile, table: string | undefined): Source[] {
  const documents = documentsOf(file);
  if (documents.length === 0) throw invalid(`${file.label} is empty.`);
  return documents.map((content) => {
    const importer = IMPORTERS.find(({ detect }) => detect(content));
    if (importer) return importer.read(content, { label: file.label, table });
    const known = IMPORTERS.map(({ title }) => title).join("; ");
    throw invalid(`${file.label} is none of the files that Tidegate imports: ${known}.`);
  });
}

function pipelineName(wish: string): string {
  return (
    wish
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\w.-]+/g, "_")
      .replace(/^[_.-]+/, "")
      .slice(0, 100) || "imported"
  );
}

/** Text from the source must not be able to end its comment. */
const oneLine = (text: string): string => storable(text).replace(/[\p{Cc}\u2028\u2029\ufeff]+/gu, " ");

function render(definition: object, summary: string[]): string {
  const document = new Document(definition, { aliasDuplicateObjects: false });
  visit(document, {
    Map(_key, map) {
      const isLong = map.items.some(({ value }) => isScalar(value) && /\n|.{61}/.test(String(value.value)));
      map.flow = map.has("type") && !isLong;
    },
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return `${summary.map((line) => `# ${line}\n`).join("")}\n${document.toString({ lineWidth: 0 })}`;
}

/** Turns other tools' definitions into one pipeline file. */
export function importDefinitions(files: ImportFile[], options: ImportOptions = {}): Imported {
  const sources = files.flatMap((file) => readSources(file, options.table));
  const { tables, freshness, translated, untranslated, differences } = assemble(
    sources.flatMap((source) => source.tables),
    sources.flatMap((source) => source.rules),
  );
  const fileNames = files.map(({ label }) => basename(label));
  const name = options.name ?? pipelineName(sources[0]?.name ?? fileNames[0]?.split(".")[0] ?? "");
  const { store, target } = options;
  const summary = [
    `Translated ${translated} of ${plural(translated + untranslated.length, "rule")} from ${fileNames.join(", ")}.`,
    ...(store
      ? []
      : ["Add `store` and `target`: without them the pipeline is only observed, and no check runs."]),
    ...sources.flatMap(({ notes }) => notes ?? []),
    ...[...differences].map(([difference, labels]) => `Differs: ${listNames(labels, 3)}: ${difference}.`),
    ...untranslated.map(({ label, reason }) => `Not translated: ${label}: ${reason}.`),
  ].map(oneLine);
  const text = render({ name, store, target, freshness, tables }, summary);
  // What `tidegate apply` would refuse, such as a bad --name or too many tables, is refused here.
  parsePipelineFile(Buffer.from(text), "the imported pipeline");
  return { text, translated, untranslated, summary };
}
