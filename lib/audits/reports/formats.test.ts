import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { countStatuses } from "../results";
import { parseReport } from "./parse";

const read = (bytes) => parseReport([{ label: "f", bytes: Buffer.from(bytes) }]);
const expectations = [{ name: "a", dataset: "t", passed_records: 3, failed_records: 1 }];
const batch = {
  event_type: "flow_progress",
  origin: {},
  details: { flow_progress: { data_quality: { expectations } } },
};

test.each([
  ["glue", { RuleResults: [{ Description: 'IsComplete "id"', Result: "FAIL" }] }, { column: "id" }],
  ["databricks", { events: [batch, batch] }, { failedRows: 2, totalRows: 8 }],
  ["tidegate", { results: [{ name: "a", status: "FAIL" }] }, { name: "a" }],
])("a failure in the %s format is read", (format, file, result) => {
  expect(read(JSON.stringify(file))).toMatchObject({ format, results: [{ status: "fail", ...result }] });
});

const corpus = process.env.TIDEGATE_CORPUS;
test.skipIf(!corpus)("the corpus's GX and freshness files give their counts, however they are saved", () => {
  const { gx, dbt_sources } = JSON.parse(readFileSync(`${corpus}/expected.json`, "utf8"));
  for (const [path, { passed, pass = passed, failed = 0 }] of Object.entries({ ...gx, ...dbt_sources })) {
    const text = readFileSync(`${corpus}/${path}`, "utf8");
    for (const bytes of [
      text,
      `\ufeff${text}`,
      Buffer.from(`\ufeff${text}`, "utf16le"),
      text.replaceAll("\n", "\r\n"),
    ]) {
      if (pass + failed === 0) expect(() => read(bytes), path).toThrow(/holds no audit/);
      else expect(countStatuses(read(bytes).results), path).toMatchObject({ pass, fail: failed, error: 0 });
    }
  }
});
