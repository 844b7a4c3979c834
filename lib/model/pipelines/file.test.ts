import fc from "fast-check";
import { expect, test } from "vitest";
import { AppError } from "../common/errors";
import { parsePipelineFile } from "./file";

const parse = (content) => parsePipelineFile(Buffer.from(content), "p.yml");
const FILE = `name: billing
approval: manual
tables:
  - name: größe
    checks:
      - &id { type: not_null, column: id }
      - { <<: *id, column: total }
`;

test("a file gives the same definition however it was saved", () => {
  const checks = ["id", "total"].map((column) => ({ type: "not_null", column }));
  const windows = `\uFEFF${FILE.replaceAll("\n", "\r\n")}`;
  for (const content of [FILE, windows, Buffer.from(windows, "utf16le"), `---\n${FILE}---\n`]) {
    expect(parse(content)).toEqual([
      { name: "billing", approval: "manual", tables: [{ name: "größe", checks }] },
    ]);
  }
});

test("each document is a pipeline", () => {
  expect(parse("name: a\n---\nname: b\n")).toEqual([{ name: "a" }, { name: "b" }]);
});

test.each([
  ["approval:", "aproval:", "p.yml:2: aproval: is not a known key. Did you mean `approval`?"],
  [
    "column: id",
    "colum: id",
    "p.yml:6: tables[0].checks[0].colum: is not a known key. Did you mean `column`?",
  ],
  ["not_null", "notnull", "p.yml:6: tables[0].checks[0].type: cannot be `notnull`. Did you mean `not_null`?"],
  ["manual", "sometimes", "p.yml:2: approval: cannot be `sometimes`. The choices are `manual` and `auto`."],
  ["name: größe", "key: [id]", "p.yml:4: tables[0].name: is required"],
  ["approval: manual", "name: again", "p.yml:2: not valid YAML"],
  ["    checks", "\tchecks", "p.yml:5: not valid YAML"],
  [FILE, "# nothing\n", "p.yml is empty"],
])("a fault is named with its line: %s as %s", (right, wrong, message) => {
  expect(() => parse(FILE.replace(right, wrong))).toThrow(message);
});

test("aliases that multiply are refused", () => {
  const levels = Array.from(
    { length: 9 },
    (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]`,
  );
  expect(() => parse(["k0: &k0 [x]", ...levels].join("\n"))).toThrow("alias limit");
});

test("a damaged file is read, or refused by name", () => {
  const holds = (at, cut, noise) => {
    try {
      parse(FILE.slice(0, at) + noise + FILE.slice(at + cut));
    } catch (error) {
      expect(error).toBeInstanceOf(AppError);
      expect(error.message).toMatch(/^p\.yml/);
    }
  };
  fc.assert(fc.property(fc.nat(FILE.length), fc.nat(20), fc.string(), holds), { seed: 1, numRuns: 300 });
});
