import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { CLI } from "@/lib/testing/programs";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";

const tidegate = withTidegate();
const folder = mkdtempSync(join(tmpdir(), "tidegate-run-"));
let warehouse: Warehouse;

beforeAll(async () => {
  warehouse = await createWarehouse();
  await tidegate.api.put("/stores/warehouse", warehouse.store);
});
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await warehouse.drop();
});

const start = (...args) =>
  startNode([CLI, ...args], {
    TIDEGATE_URL: tidegate.url,
    TIDEGATE_TOKEN: ADMIN_TOKEN,
    WAREHOUSE: warehouse.writer.url,
  });

async function finish(child, code) {
  expect(await child.exited, child.output()).toBe(code);
  return child.output();
}

/** A pipeline of one table, in a target of its own name. */
async function pipeline(name, approval = "auto") {
  const tables = [{ name: "t", checks: [{ type: "not_null", column: "id" }] }];
  await tidegate.api.put(`/pipelines/${name}`, { name, store: "warehouse", target: name, approval, tables });
  const report = join(folder, `${name}.json`);
  return {
    report,
    /** Runs a writer that stores one row, and then runs the code in `after`. */
    run({ row = "1, 'a'", after = "", options = [] } = {}) {
      const script = `import pg from "pg"; import fs from "node:fs";
        const client = new pg.Client(process.env.WAREHOUSE);
        await client.connect();
        await client.query(\`CREATE TABLE "\${process.env.TIDEGATE_BRANCH}".t (id int, note text);
          INSERT INTO "\${process.env.TIDEGATE_BRANCH}".t VALUES (${row})\`);
        await client.end();
        console.log("wrote", process.env.TIDEGATE_PUBLISH_ID, process.pid);
        ${after}`;
      return start("run", name, "--key", "k", ...options, "--", "node", "--input-type=module", "-e", script);
    },
    async live() {
      const [{ found }] = await warehouse.admin.sql("SELECT to_regclass($1) AS found", [`${name}.t`]);
      return found ? (await warehouse.admin.sql(`SELECT id FROM ${name}.t`)).map(({ id }) => id) : [];
    },
  };
}

const dbtResults = (status) => JSON.stringify({ results: [{ unique_id: "test.p.balanced", status }] });
const writeReport = (file, status) => `fs.writeFileSync(${JSON.stringify(file)}, '${dbtResults(status)}');`;

test("a good load goes live, and its key is run again only with --fresh", async () => {
  const { run, live } = await pipeline("good");
  const output = await finish(run({ after: "console.log(process.env.TIDEGATE_BRANCHES)" }), 0);
  expect(output).toMatch(/^\{"good":"wap_good_\w{12}"\}$/m);
  expect(await finish(run({ row: "2, 'b'" }), 0)).toContain("the command was not run");
  expect(await live()).toEqual([1]);
  await finish(run({ row: "2, 'b'", options: ["--fresh"] }), 0);
  expect(await live()).toEqual([2]);
});

test("a blocked load prints its failing rows, with control characters spelt out", async () => {
  const { run, live } = await pipeline("bad");
  const output = await finish(run({ row: "NULL, chr(27) || '[2Jgone'" }), 11);
  expect(output).toContain("\\u001b[2Jgone");
  expect(output).not.toContain("\u001b[2J");
  expect(await live()).toEqual([]);
});

test("a retry never writes into the branch that a killed run left", async () => {
  const { run, live } = await pipeline("retry");
  const { branch } = await tidegate.api.post("/pipelines/retry/publishes", { key: "k" });
  await warehouse.writer.sql(`CREATE TABLE "${branch}".t AS SELECT 7 AS id`);
  expect(await finish(run(), 0)).toContain("attempt 2");
  expect(await live()).toEqual([1]);
});

test("a failed command whose report holds a failed test is blocked by that test", async () => {
  const { run, live, report } = await pipeline("failed_test");
  const after = `${writeReport(report, "fail")} process.exit(1)`;
  expect(await finish(run({ after, options: ["--report", report] }), 11)).toMatch(/FAIL +balanced/);
  expect(await live()).toEqual([]);
});

test.each([
  ["fails with a clean report", "clean", (file) => `${writeReport(file, "warn")} process.exit(3)`, "code 3"],
  ["leaves an old report", "old", () => "", "did not write"],
  ["writes a report with no audit", "empty", (file) => writeReport(file, "success"), "never ran"],
])("a command that %s abandons the publish", async (_, name, after, reason) => {
  const { run, live, report } = await pipeline(name);
  writeFileSync(report, dbtResults("pass"));
  const output = await finish(run({ after: after(report), options: ["--report", report] }), 12);
  expect(output).toContain("ABANDONED");
  expect(output).toContain(reason);
  expect(await live()).toEqual([]);
});

test("SIGTERM stops the command and abandons the publish, even if the command then exits 0", async () => {
  const { run, live, report } = await pipeline("stopped");
  const onTerm = `process.on("SIGTERM", () => { ${writeReport(report, "pass")} process.exit(0) })`;
  const child = run({ after: `${onTerm}; console.log("idle"); setTimeout(() => {}, 60000)` });
  const [, id] = await child.waitFor(/wrote (\S+).*idle/s);
  expect(await child.signal("SIGTERM")).toBe(143);
  expect(existsSync(report)).toBe(true);
  expect(await tidegate.api.get(`/publishes/${id}`)).toMatchObject({ state: "abandoned" });
  expect(await live()).toEqual([]);
});

test("a manual publish exits as pending, and --wait follows it to a person's decision", async () => {
  const { run, live } = await pipeline("manual", "manual");
  const [, id] = /wrote (\S+)/.exec(await finish(run(), 10));
  const waiting = run({ options: ["--wait"] });
  await waiting.waitFor(/waiting for approval/);
  expect(await finish(start("approve", id), 1)).toContain("Add --yes");
  await finish(start("reject", id, "--reason", "Wrong day"), 0);
  expect(await finish(waiting, 13)).toContain("Wrong day");
  expect(await live()).toEqual([]);
});

test("apply sends no file if one of them has a fault", async () => {
  const [good, bad] = [join(folder, "good.yml"), join(folder, "bad.yml")];
  writeFileSync(good, "name: from_file\nowner: finance\n");
  writeFileSync(bad, "name: other\nownr: finance\n");
  expect(await finish(start("apply", good, bad), 1)).toContain("bad.yml:2: ownr");
  expect((await tidegate.api.call("GET", "/pipelines/from_file")).status).toBe(404);
  await finish(start("apply", good), 0);
  expect(await tidegate.api.get("/pipelines/from_file")).toMatchObject({ owner: "finance" });
});

test("adopt changes nothing until it is told to", async () => {
  await warehouse.writer.sql("CREATE SCHEMA legacy; CREATE TABLE legacy.t AS SELECT 5 AS id");
  const { live } = await pipeline("legacy");
  const kind = () => warehouse.admin.sql("SELECT relkind FROM pg_class WHERE oid = 'legacy.t'::regclass");
  expect(await finish(start("adopt", "legacy"), 1)).toContain("Add --yes");
  await finish(start("adopt", "legacy", "--dry-run", "--yes"), 0);
  expect(await kind()).toEqual([{ relkind: "r" }]);
  await finish(start("adopt", "legacy", "--yes"), 0);
  expect(await kind()).toEqual([{ relkind: "v" }]);
  expect(await live()).toEqual([5]);
});
