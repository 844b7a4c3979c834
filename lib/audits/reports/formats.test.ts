import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { countStatuses, STATUSES } from "@/lib/model/audits/results";
import { AppError } from "@/lib/model/common/errors";
import { storable } from "@/lib/model/common/text";
import { mangled, mangledRuns, savedForms } from "@/lib/testing/files";
import { parseReport } from "./parse";

const read = (...files) => parseReport(files.map((bytes) => ({ label: "f", bytes: Buffer.from(bytes) })));

/** The report, or the message of a 400. Any other error is thrown. */
function outcomeOf(...files) {
  try {
    return read(...files);
  } catch (error) {
    if (error instanceof AppError && error.status === 400) return error.message;
    throw error;
  }
}

const at = "2026-03-27T08:00:00Z";
const expectations = [{ name: "a", dataset: "t", passed_records: 3, failed_records: 1 }];
const batch = {
  event_type: "flow_progress",
  timestamp: at,
  origin: { update_id: "u", flow_name: "t" },
  details: { flow_progress: { status: "RUNNING", data_quality: { expectations } } },
};
const DBT = {
  metadata: { invocation_id: "i", generated_at: at },
  args: { which: "test" },
  results: [
    { unique_id: "test.p.a.1", status: "fail", failures: 2, message: "no", timing: [{ completed_at: at }] },
  ],
};
const MANIFEST = {
  nodes: {
    "test.p.a.1": {
      name: "a",
      column_name: "id",
      test_metadata: { name: "unique", kwargs: { model: "{{ ref('m') }}" } },
      depends_on: { nodes: ["model.p.m"] },
    },
    "model.p.m": { name: "m", alias: "t" },
  },
};
const SOURCES = {
  results: [
    { unique_id: "source.p.s.t", status: "error", max_loaded_at: at, max_loaded_at_time_ago_in_s: 90 },
  ],
};
const validation = {
  success: false,
  meta: { batch_spec: { table_name: "t" }, validation_time: "20260327T080000.000000Z", run_id: "r" },
  results: [
    {
      success: false,
      expectation_config: { type: "expect_column_mean_to_be_between", kwargs: { column: "id" } },
      result: { observed_value: 4, unexpected_count: 1, element_count: 2 },
      exception_info: { raised_exception: false },
    },
  ],
};
const assertions = [{ assertion: "unique", column: "id", success: false }];
const EVENT = {
  eventTime: at,
  job: { namespace: "n", name: "j" },
  run: { runId: "r" },
  inputs: [{ namespace: "n", name: "s.t", facets: { dataQualityAssertions: { assertions } } }],
};
const GLUE = {
  CompletedOn: 1_774_598_400,
  DataSource: { GlueTable: { TableName: "t" } },
  RuleResults: [{ Description: 'IsComplete "id"', Result: "FAIL", EvaluationMessage: "no" }],
};

const FILES = [
  ["dbt", DBT, { failedRows: 2 }],
  ["dbt_freshness", SOURCES, { table: "s.t", value: 90 }],
  ["gx", { run_results: { id: { validation_result: validation } } }, { table: "t", value: 4 }],
  ["openlineage", EVENT, { table: "t", column: "id" }],
  ["glue", GLUE, { table: "t", column: "id" }],
  ["databricks", { events: [batch, batch] }, { failedRows: 2, totalRows: 8 }],
  ["tidegate", { results: [{ name: "a", status: "FAIL", failedRows: 1, at }] }, { name: "a" }],
];

test.each(FILES)("a failure in the %s format is read, however it is saved", (format, file, result) => {
  const text = JSON.stringify(file, null, 2);
  expect(read(text)).toMatchObject({ format, results: [{ status: "fail", ...result }] });
  for (const [form, bytes] of savedForms(text)) expect(read(bytes), form).toEqual(read(text));
});

function twoUpdates(newer, older) {
  const passing = { flow_progress: { data_quality: { expectations: [{ name: "a", failed_records: 0 }] } } };
  const earlier = { ...batch, origin: { update_id: "earlier" }, timestamp: older, details: passing };
  return JSON.stringify([{ ...batch, timestamp: newer }, earlier]);
}

test.each([
  [1_774_598_400_000, 1_774_594_800_000],
  ["2026-03-27 08:00:00+00", "2026-03-27 07:00:00+00"],
  ["2026-03-27 08:00:00 UTC", "2026-03-27 07:00:00 UTC"],
])("Databricks' newest update is found by the time %s", (newer, older) => {
  expect(read(twoUpdates(newer, older)).results).toMatchObject([{ status: "fail", at: new Date(at) }]);
});

test("where Databricks' times cannot be read, an older update does not stand in for the newest", () => {
  expect(outcomeOf(twoUpdates("27/03/2026 08:00", "27/03/2026 07:00"))).toMatch(
    /several updates.*`timestamp`/,
  );
});

test.each([
  "2026-03-27 08:00:00Z",
  "2026-03-27T13:30:00+0530",
  "2026-03-27 06:00:00-02",
  "2026-03-27T09:00:00+01:00",
])("our own format reads the time %s", (time) => {
  const { results } = read(JSON.stringify({ results: [{ name: "a", status: "pass", at: time }] }));
  expect(results[0].at).toEqual(new Date(at));
});

function expectRefusalOrStorable(outcome) {
  if (typeof outcome === "string") return expect(outcome).toMatch(/^f\b/);
  expect(outcome.results.length).toBeGreaterThan(0);
  for (const { name, type, status, failedRows, totalRows, at, ...rest } of outcome.results) {
    expect(STATUSES).toContain(status);
    expect([typeof name, typeof type]).toEqual(["string", "string"]);
    expect([failedRows ?? 0, totalRows ?? 0, Number(at ?? 0)].every(Number.isSafeInteger)).toBe(true);
    for (const text of [name, type, outcome.run, ...Object.values(rest)]) {
      if (typeof text === "string") expect(storable(text)).toBe(text);
    }
  }
}

test.each(FILES)("a mangled %s file gives results that can be stored, or a 400", (_, file) => {
  const holds = (bytes) => void expectRefusalOrStorable(outcomeOf(bytes));
  fc.assert(fc.property(mangled(file), holds), mangledRuns(300));
});

test("a mangled manifest never hides dbt's failure", () => {
  const holds = (bytes) => {
    const outcome = outcomeOf(JSON.stringify(DBT), bytes);
    expectRefusalOrStorable(outcome);
    if (outcome.results) expect(outcome.results).toMatchObject([{ status: "fail" }]);
  };
  fc.assert(fc.property(mangled(MANIFEST), holds), mangledRuns(300));
});

const corpus = process.env.TIDEGATE_CORPUS;
const known = () => JSON.parse(readFileSync(join(corpus, "expected.json"), "utf8"));

test.skipIf(!corpus)("the corpus's GX and freshness files give their counts", () => {
  const { gx, dbt_sources } = known();
  for (const [path, { passed, pass = passed, failed = 0 }] of Object.entries({ ...gx, ...dbt_sources })) {
    const bytes = readFileSync(join(corpus, path));
    if (pass + failed === 0) expect(() => read(bytes), path).toThrow(/holds no audit/);
    else expect(countStatuses(read(bytes).results), path).toMatchObject({ pass, fail: failed, error: 0 });
  }
});

test.skipIf(!corpus)(
  "every result file in the corpus reads the same, however it and its manifest are saved",
  () => {
    const { dbt, dbt_sources, gx } = known();
    for (const path of Object.keys({ ...dbt, ...dbt_sources, ...gx })) {
      const texts = [path, join(dirname(path), "manifest.json")]
        .map((name) => join(corpus, name))
        .filter((file) => existsSync(file))
        .map((file) => readFileSync(file, "utf8"));
      const [results, manifests] = texts.map(savedForms);
      const [alone, together] = [outcomeOf(texts[0]), outcomeOf(...texts)];
      for (const [at, [form, bytes]] of results.entries()) {
        expect(outcomeOf(bytes), `${path}, ${form}`).toEqual(alone);
        if (manifests) expect(outcomeOf(bytes, manifests[at][1]), `${path}, ${form}`).toEqual(together);
      }
    }
  },
);
