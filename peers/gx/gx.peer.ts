import { cp, mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import type { ResultView } from "@/lib/model/audits/results";
import type { PublishView } from "@/lib/model/publishes/publish";
import { packageRoot } from "@/lib/platform/paths";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import { runProgram, runTidegate } from "../support/programs";
import { pythonTools } from "../support/python";

const HERE = join(packageRoot(), "peers", "gx");
const DBT_EXAMPLE = join(packageRoot(), "examples", "dbt-postgres");
const SUITE = "gx/expectations/orders_suite.json";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
let cwd: string;
let dirty: string;

beforeAll(async () => {
  const dbtBin = await pythonTools(join(DBT_EXAMPLE, "requirements.txt"));
  const gxBin = await pythonTools(join(HERE, "requirements.txt"));
  cwd = await mkdtemp(join(tmpdir(), "tidegate-gx-"));
  await cp(join(HERE, "dbt"), cwd, { recursive: true });
  const { writer, database } = gate.warehouse;
  dirty = await readFile(join(HERE, "dirty.sql"), "utf8");
  await writer.sql(`CREATE SCHEMA dirty; SET search_path = dirty; ${dirty}`);

  const url = new URL(writer.url);
  const env = {
    DO_NOT_TRACK: "1",
    GX_ANALYTICS_ENABLED: "false",
    DBT_PROFILES_DIR: DBT_EXAMPLE,
    TIDEGATE_BRANCH: "dirty",
    WAREHOUSE_URL: "",
    PGOPTIONS: "-c search_path=dirty",
    PGHOST: url.searchParams.get("host") ?? decodeURIComponent(url.hostname),
    PGPORT: url.searchParams.get("port") ?? (url.port || "5432"),
    PGDATABASE: database,
    PGUSER: url.username,
    PGPASSWORD: url.password,
  };
  env.WAREHOUSE_URL = `postgresql+psycopg2://${env.PGUSER}:${env.PGPASSWORD}@localhost/${database}?host=${env.PGHOST}&port=${env.PGPORT}`;
  const [dbt, gx] = await Promise.all([
    runProgram(join(dbtBin, "dbt"), ["test"], { cwd, env }),
    runProgram(join(gxBin, "python"), [join(HERE, "validate.py")], { cwd, env }),
  ]);
  expect(dbt.code, dbt.output).toBe(1);
  expect(gx.code, gx.output).toBe(0);
});

afterAll(() => cwd && rm(cwd, { recursive: true }));

async function cli(...args: string[]): Promise<string> {
  const env = { TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN };
  const { code, stdout, output } = await runTidegate(args, { cwd, env });
  expect(code, output).toBe(0);
  return stdout;
}

type DbtResult = { unique_id: string; status: string; failures: number };
type GxConfig = { type: string; description: string; severity?: string };
type GxResult = {
  success: boolean;
  result: { observed_value: number; unexpected_count?: number };
  exception_info: object;
  expectation_config: GxConfig;
};

const readJson = async <Content>(file: string): Promise<Content> =>
  JSON.parse(await readFile(join(cwd, file), "utf8"));

/** Imports a tool's definitions, every one of them, and has Tidegate audit the dirty table with them. */
async function auditWith(file: string): Promise<ResultView[]> {
  const text = await cli("import", file);
  expect(text).not.toContain("Not translated");
  const pipeline = await gate.pipeline({ tables: parse(text).tables });
  const { state, results } = await pipeline.load(dirty);
  expect(state).toBe("blocked");
  return results;
}

/** What these files say, once they are sent to a publish that Tidegate's own checks would pass. */
async function reported(...files: string[]): Promise<ResultView[]> {
  const { id } = await (
    await gate.pipeline({ tables: [{ name: "orders", key: ["line"] }, { name: "customers" }] })
  ).load(dirty);
  await cli("report", ...files, "--publish", id);
  const { state, results } = await tidegate.api.get<PublishView>(`/publishes/${id}`);
  expect(state).toBe("blocked");
  return results.filter(({ source }) => source === "reported");
}

type Outcome = { status: string; failedRows: number | null };
type Outcomes = Record<string, Outcome>;

const byName = (results: ResultView[]): Outcomes =>
  Object.fromEntries(results.map(({ name, status, failedRows }) => [name, { status, failedRows }]));

/** Expects the same status everywhere, and gives `[theirs, ours]` for each count that differs. */
function compare(theirs: Outcomes, ours: Outcomes): Record<string, unknown> {
  const statuses = (outcomes: Outcomes) =>
    Object.entries(outcomes)
      .map(([name, { status }]) => `${name}: ${status}`)
      .sort();
  expect.soft(statuses(ours)).toEqual(statuses(theirs));
  return Object.fromEntries(
    Object.entries(theirs)
      .map(([name, { failedRows }]) => [name, [failedRows, ours[name]?.failedRows]] as const)
      .filter(([, [their, our]]) => their !== null && their !== our),
  );
}

async function dbtOutcomes(): Promise<Outcomes> {
  const { results } = await readJson<{ results: DbtResult[] }>("target/run_results.json");
  expect(results).toHaveLength(12);
  return Object.fromEntries(
    results.map(({ unique_id, status, failures }) => [
      unique_id.split(".")[2],
      { status, failedRows: failures },
    ]),
  );
}

function gxOutcome({
  success,
  result,
  exception_info,
  expectation_config: { type, severity },
}: GxResult): Outcome {
  if (JSON.stringify(exception_info).includes('"raised_exception":true'))
    return { status: "error", failedRows: null };
  return {
    status: success ? "pass" : severity === "warning" ? "warn" : "fail",
    failedRows:
      type === "unexpected_rows_expectation" ? result.observed_value : (result.unexpected_count ?? null),
  };
}

async function gxOutcomes(): Promise<Outcomes> {
  const { results } = await readJson<{ results: GxResult[] }>("validation.json");
  expect(results).toHaveLength(35);
  return Object.fromEntries(results.map((entry) => [entry.expectation_config.description, gxOutcome(entry)]));
}

test.each(["target/manifest.json", "models/schema.yml"])(
  "checks imported from dbt's %s agree with dbt",
  async (file) => {
    const theirs = await dbtOutcomes();
    // A test that is a SQL file is in the manifest alone.
    if (file.endsWith(".yml")) delete theirs.discount_within_amount;
    expect(compare(theirs, byName(await auditWith(file)))).toEqual({
      order_once: [2, 5],
      known_status: [2, 9],
    });
  },
);

test("checks imported from a suite agree with Great Expectations", async () => {
  const ours = byName(await auditWith(SUITE));
  expect(compare(await gxOutcomes(), ours)).toEqual({
    unique: [7, 5],
    "compound unique, repeats with a null": [12, 11],
    "distinct in set": [2, 9],
  });
});

test("dbt's own results block a publish, with dbt's counts", async () => {
  expect(byName(await reported("target/run_results.json"))).toEqual(await dbtOutcomes());
});

test("a validation, its stored copy and a checkpoint each block a publish, with GX's counts", async () => {
  const store = "gx/uncommitted/validations";
  const stored = (await readdir(join(cwd, store), { recursive: true })).find((file) =>
    file.endsWith(".json"),
  );
  const tally = (outcomes: Outcome[]) =>
    outcomes.map(({ status, failedRows }) => `${status} ${failedRows}`).sort();
  const theirs = tally(Object.values(await gxOutcomes()));
  for (const file of ["validation.json", `${store}/${stored}`, "checkpoint.json"]) {
    const results = await reported(file);
    // `describe()` leaves out the table, each severity and this kind of exception.
    const isSummary = file === "checkpoint.json";
    const expected = theirs.map((outcome) => (isSummary ? outcome.replace(/warn|error/, "fail") : outcome));
    expect.soft(tally(results), file).toEqual(expected.sort());
    expect
      .soft(new Set(results.map(({ table }) => table)), file)
      .toEqual(new Set([isSummary ? null : "orders"]));
  }
});
