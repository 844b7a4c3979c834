// Writes the part of each reference page that comes from the code.

import { readFileSync, writeFileSync } from "node:fs";
import type { z } from "zod";
import { GUIDES, leavesOf } from "@/lib/cli/help";
import { createProgram } from "@/lib/cli/program";
import { pipelineJsonSchema } from "@/lib/model/pipelines/json-schema";
import { SETTINGS } from "@/lib/platform/settings.mjs";

type Schema = z.core.JSONSchema.JSONSchema;

const MARK = "<!-- `npm run docs` writes everything below this line. -->";

const code = (value: unknown): string => `\`${value}\``;
const sentence = (text = ""): string => text.replace(/^./, (first) => first.toUpperCase());
const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const keysOf = (schema: Schema) => Object.entries(schema.properties ?? {}) as [string, Schema][];
const itemOf = (schema: Schema): Schema => (schema.items ?? schema) as Schema;

function valuesOf(schema: Schema): string {
  const { type, items, anyOf, additionalProperties } = schema;
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (items) return "list";
  if (additionalProperties) return `map to ${valuesOf(additionalProperties as Schema)}`;
  return anyOf?.map(valuesOf).join(" or ") ?? [type].flat().join(" or ");
}

function keyTable(schema: Schema, leftOut: string[] = []): string {
  const rows = keysOf(schema).map(([name, key]) => {
    const usual = key.default === undefined || Array.isArray(key.default) ? "" : code(key.default);
    return [name, valuesOf(key), key.description ?? "", schema.required?.includes(name) ? "required" : usual];
  });
  const kept = rows.filter(([name = ""]) => !leftOut.includes(name));
  return table(
    ["Key", "Value", "Meaning", "Default"],
    kept.map(([name, ...rest]) => [code(name), ...rest]),
  );
}

function checkSections(checks: Schema[]): string[] {
  const [first = {}] = checks;
  const own = keysOf(first).flatMap(([name]) => (checks.every((one) => one.properties?.[name]) ? [] : name));
  const shared = keysOf(first).flatMap(([name]) => (own.includes(name) ? [] : name));
  return [
    "Every check has a `type`, and takes these keys.",
    keyTable(first, ["type", ...own]),
    ...checks.flatMap((check) => {
      const type = check.properties?.type as Schema;
      return [`### ${code(type.const)}`, type.description ?? "", keyTable(check, shared)];
    }),
  ];
}

function sections(title: string, schema: Schema): string[] {
  const nested = keysOf(schema).filter(([, key]) => itemOf(key).properties || itemOf(key).oneOf);
  return [
    `## ${sentence(title)}`,
    ...(schema.oneOf ? checkSections(schema.oneOf) : [keyTable(schema)]),
    ...nested.flatMap(([name, key]) => sections(name, itemOf(key))),
  ];
}

const commands = (): string[] =>
  leavesOf(createProgram()).flatMap(([name, command]) => {
    const help = command.createHelp();
    const options = command.options.filter(({ long }) => long !== "--json");
    return [
      `## ${name}`,
      code(`tidegate ${name} ${command.usage()}`),
      `${sentence(command.description())}. It needs ${GUIDES[name]?.needs}.`,
      options.map((option) => `- ${code(option.flags)}: ${help.optionDescription(option)}`).join("\n"),
    ];
  });

const settings = Object.entries(SETTINGS).map(([name, { about, form, unset, default: usual }]) => [
  code(name),
  form ? `${about} Set it to ${form}.` : about,
  usual ? code(usual) : (unset ?? ""),
]);

/** Each page as it should be, by its path. */
export const REFERENCE = Object.entries({
  "docs/reference/pipeline-file.md": sections("pipeline", pipelineJsonSchema() as Schema),
  "docs/reference/command.md": commands(),
  "docs/reference/settings.md": [table(["Variable", "Meaning", "Default"], settings)],
}).map(([path, parts]): [string, string] => {
  const [opening] = readFileSync(path, "utf8").split(MARK);
  return [path, `${[opening + MARK, ...parts].filter(Boolean).join("\n\n")}\n`];
});

if (process.argv[1] === import.meta.filename) for (const [path, text] of REFERENCE) writeFileSync(path, text);
