import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { ByteSize, bytesOf } from "@/lib/model/common/byte-size";
import { Duration, durationMs } from "@/lib/model/common/duration";
import { retryPauseMs } from "@/lib/model/common/retry-after";
import { decodeText, storable } from "@/lib/model/common/text";
import { contentOf, parseYaml, YamlLimitError } from "@/lib/model/common/yaml";
import { parsePipelineFile } from "@/lib/model/pipelines/file";
import { damaged, mangled, mangledRuns, mistyped, savedForms, unlessRefused } from "@/lib/testing/files";
import { describeJsonFault } from "./json";
import { nullNonFinite } from "./json-limits";

const holdsFor = <Input>(input: fc.Arbitrary<Input>, check: (input: Input) => void, runs = 300) =>
  fc.assert(fc.property(input, check), mangledRuns(runs));

const JSON_TEXTS = [
  '{"a": [1, -2.5e3, true, null, {}], "b\\"": "\\u00e9\\\\", "c": {"d": []}}',
  "[[], 0]",
  '"NaN"',
];

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test("a fault is found in exactly the texts that are not JSON, and valid JSON is never mended", () =>
  holdsFor(mistyped(JSON_TEXTS, ["NaN", "null", "{}", '"":']), (text) => {
    if (isJson(text)) expect([describeJsonFault(text), nullNonFinite(text)]).toEqual([undefined, text]);
    else expect(describeJsonFault(text)).toMatch(/ at line \d+, column \d+$/);
  }));

test.each([
  ['{\r\n  "a": 1,\r\n}', "property name expected at line 3, column 1"],
  ['{"a" 1}', "colon expected at line 1, column 6"],
  ["[1\r2]", "comma expected at line 2, column 1"],
  ['["a', "unexpected end of string at line 1, column 2"],
  ["{} x", "invalid symbol at line 1, column 4"],
])("the fault in %j is placed", (text, fault) => expect(describeJsonFault(text)).toBe(fault));

const PIPELINE = `name: billing
tags: &tags [a, "b c"]
freshness: 24h
tables:
  - name: orders
    key: *tags
    checks:
      - &check { type: not_null, column: id }
      - <<: *check
        where: |
          day > now()
---
name: other # observed
`;
const YAML_WORDS = [
  "*tags",
  "&tags ",
  "<<: ",
  "? ",
  "- ",
  "!!set ",
  "!!binary ",
  "\n---\n",
  "%YAML 1.1\n",
  "name: x\n",
];

test("YAML within the limits is read as the library reads it", () =>
  holdsFor(
    mistyped([PIPELINE], YAML_WORDS),
    (text) => {
      const outcomeOf = (document: ReturnType<typeof parseYaml>[number]): unknown => {
        try {
          return document.errors.length > 0 ? "invalid" : contentOf(document);
        } catch {
          return "invalid";
        }
      };
      try {
        const ours = parseYaml(text).map(outcomeOf);
        expect(ours).toEqual(parseAllDocuments(text, { merge: true, logLevel: "error" }).map(outcomeOf));
      } catch (error) {
        if (!(error instanceof YamlLimitError)) throw error;
      }
    },
    60,
  ));

test("a mistyped or mangled pipeline file is read or refused", () => {
  const [content = {}] = parsePipelineFile(Buffer.from(PIPELINE), "p.yml");
  const files = fc.oneof(mistyped([PIPELINE], YAML_WORDS).map(Buffer.from), mangled(content));
  holdsFor(files, (bytes) => void unlessRefused(() => parsePipelineFile(bytes as Buffer, "p.yml")), 100);
});

test.each([
  ["an anchor that holds itself", "name: a\ntags: &a [*a]", "nesting limit"],
  [
    "nesting that only aliases make",
    `a: &a ${"[".repeat(40)}${"]".repeat(40)}\nb: ${"[".repeat(40)}*a${"]".repeat(40)}`,
    "nesting limit",
  ],
  ["one level too many", "[".repeat(65) + "]".repeat(65), "nesting limit"],
])("%s is refused", (_, text, limit) => expect(() => parseYaml(text)).toThrow(limit));

test("YAML may nest 64 levels", () => {
  expect(parseYaml(`${"[".repeat(64)}a${"]".repeat(64)}`)[0]?.errors).toEqual([]);
});

test("damaged text is decoded or refused", () =>
  holdsFor(fc.oneof(...savedForms("größe: 😀\n").map(([, bytes]) => damaged(bytes))), (bytes) => {
    const text = unlessRefused(() => decodeText(bytes, "It"))?.replaceAll("\0", "") ?? "";
    expect(storable(text)).toBe(text);
  }));

test("a duration, a size or a pause that is taken is a number", () =>
  holdsFor(mistyped(["90s", "1.5 h", "512MB", "4.25 gb", "2", "Wed, 21 Oct 2099 07:28:00 GMT"]), (text) => {
    if (Duration.safeParse(text).success) expect(durationMs(text)).toSatisfy(Number.isSafeInteger);
    if (ByteSize.safeParse(text).success) expect(bytesOf(text)).toSatisfy(Number.isInteger);
    expect(retryPauseMs(text)).toBeGreaterThanOrEqual(0);
  }));
