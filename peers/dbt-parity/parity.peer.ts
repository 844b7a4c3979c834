import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { omit } from "es-toolkit";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import type { PublishView } from "@/lib/model/publishes/publish";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { seeded } from "@/lib/testing/faults/random";
import { createDatabase, sql, type TestDatabase } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";
import { createProject, dbtEnv, writeFiles } from "../support/dbt";
import { runProgram, runTidegate } from "../support/programs";
import { seenIn } from "./consumers";
import { newRows, SELECTORS, type Shop, SOURCES, shopFiles } from "./shop";

// One project is built twice, with plain dbt and behind the gate. Plain dbt is the oracle.

const SEED = process.env.TIDEGATE_DBT_SEED ?? "1";
const STEPS = Number(process.env.TIDEGATE_DBT_STEPS ?? 2);

const tidegate = withTidegate();
let warehouse: Warehouse;
let plain: TestDatabase;
let cwd: string;
let env: Record<string, string>;
let shop: Shop;
let roles: string[];
/** The views that plain dbt has dropped by cascade, and not yet built again. */
let dropped: string[] = [];
const plainKinds: Record<string, string> = {};

beforeAll(async () => {
  [warehouse, plain] = await Promise.all([createWarehouse(), createDatabase("plain")]);
  const { reader, writer } = warehouse;
  roles = [reader.name, `${reader.name}_2`, `${reader.name}_3`];
  await sql(
    plain.url,
    `CREATE ROLE ${roles[1]}; CREATE ROLE ${roles[2]}; GRANT CREATE ON DATABASE ${plain.name} TO ${writer.name}`,
  );
  env = { ...(await dbtEnv(writer.url)), TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN };
  shop = { readers: [reader.name], reporter: `${roles[2]}`, edition: 1, extras: { old_report: "table" } };
  cwd = await createProject(shopFiles(shop));
  await inBoth(SOURCES);
});

afterAll(async () => {
  // The warehouse's roles go with it, and own what is in the other database.
  await plain?.drop();
  await warehouse?.drop();
  if (cwd) await rm(cwd, { recursive: true });
});

// Each test goes on from the one before.
beforeEach(({ task, skip }) => skip(task.file.tasks.some(({ result }) => result?.state === "fail")));

const inBoth = (text: string) =>
  Promise.all(
    [plain.url, warehouse.admin.url].map((url) => sql(url, `SET ROLE ${warehouse.writer.name}; ${text}`)),
  );
const seenBehindGate = () => seenIn(warehouse.admin.url, roles);

function edit(change: Partial<Shop>): Promise<void> {
  shop = { ...shop, ...change, extras: { ...shop.extras, ...change.extras } };
  return writeFiles(cwd, shopFiles(shop));
}

async function plainDbt(args: string[], PGDATABASE = plain.name): Promise<void> {
  const own = { PGDATABASE, DBT_TARGET_PATH: `target/${PGDATABASE}`, DBT_LOG_PATH: `logs/${PGDATABASE}` };
  const { code, output } = await runProgram("dbt", args, { cwd, env: { ...env, ...own } });
  expect(code, output).toBe(0);
}

/** From another folder, as a scheduler would. */
async function gatedDbt(args: string[], more: Record<string, string> = {}): Promise<PublishView> {
  const places = [
    "--project-dir",
    cwd,
    "--profiles-dir",
    cwd,
    "--target-path",
    `target/${warehouse.database}`,
  ];
  const { code, stdout, output } = await runTidegate(["dbt", ...args, ...places, "--json"], {
    env: { ...env, ...more },
  });
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

async function expectSame(step: string): Promise<void> {
  const [expected, gated] = await Promise.all([seenIn(plain.url, roles), seenBehindGate()]);
  for (const [name, relation] of Object.entries(expected.relations)) {
    plainKinds[name] = relation.kind;
    // The gate stores a materialized view's rows in a table.
    if (relation.kind === "m") relation.kind = "r";
  }
  dropped = Object.keys(gated.relations).filter(
    (name) => !expected.relations[name] && /v|m/.test(plainKinds[name] ?? ""),
  );
  expect({ ...gated, relations: omit(gated.relations, dropped) }, step).toEqual(expected);
}

async function both(line: string): Promise<PublishView> {
  const args = line.split(" ");
  const [publish] = await Promise.all([gatedDbt(args), plainDbt(args)]);
  await expectSame(`dbt ${line}`);
  return publish;
}

test("adoption changes nothing that consumers have", async () => {
  await Promise.all([plainDbt(["build"]), plainDbt(["build"], warehouse.database)]);
  await gatedDbt(["init", "--yes", "--approval", "auto"], { TIDEGATE_STORE_URL: warehouse.gate.url });
  // These made-up rows repeat each other, and a finding would rightly hold them.
  const { definition } = await tidegate.api.get<PipelineView>("/pipelines/shop");
  await tidegate.api.put("/pipelines/shop", { ...definition, onUnusual: "show" });
  await expectSame("init");
  expect(dropped).toEqual([]);
});

test("a snapshot keeps its history", async () => {
  await inBoth(newRows(3, 1));
  await both("snapshot");
  expect((await seenBehindGate()).relations["history.customer_history"]?.rows).toHaveLength(7);
});

test("a partial run sees new source rows through views that it did not select", async () => {
  await inBoth(newRows(300, 2));
  const { results } = await both("build --select orders revenue customers");
  expect((await seenBehindGate()).relations["marts.fct_orders"]?.rows).toHaveLength(333);
  expect(results).toContainEqual(expect.objectContaining({ name: "source_freshness", status: "pass" }));
});

test("a dry run builds what changed, new models included, and writes nothing to production", async () => {
  const before = await seenBehindGate();
  await inBoth("UPDATE raw.customers SET plan = 'gold', updated_at = '2026-02-01' WHERE id = 3");
  await edit({ extras: { new_report: "table" } });
  const snapshot = `${shopFiles(shop)["snapshots/customer_history.sql"]}`.replace(
    "select *",
    "select /* all */ *",
  );
  await writeFiles(cwd, { "snapshots/customer_history.sql": snapshot });
  const { token } = await tidegate.api.post<{ token: string }>("/tokens", {
    name: "ci",
    scope: "dry_runs",
    pipelines: ["shop"],
  });

  const { state, tables } = await gatedDbt(["ci", "--markdown", join(cwd, "summary.md")], {
    TIDEGATE_TOKEN: token,
  });
  expect([state, tables.map(({ name }) => name).sort()]).toEqual([
    "would_pass",
    ["history.customer_history", "marts.new_report"],
  ]);
  expect(await readFile(join(cwd, "summary.md"), "utf8")).toMatch(/would pass.*new_report/s);
  const after = await seenBehindGate();
  expect({ ...after, relations: omit(after.relations, ["raw.customers"]) }).toEqual({
    ...before,
    relations: omit(before.relations, ["raw.customers"]),
  });
});

test("a new model, changed grants and changed descriptions go live, and a removed model is listed", async () => {
  await edit({ readers: [`${roles[1]}`], edition: 2, extras: { old_report: null } });
  const publish = await both('build --vars {"days":5}');
  const { relations } = await seenBehindGate();
  expect(relations["marts.new_report"]?.readers).toEqual([roles[1]]);
  expect(relations["marts.fct_orders"]).toMatchObject({ readers: [roles[1]], comment: "orders, edition 2" });
  expect((await runTidegate(["show", publish.id], { env })).stdout).toMatch(
    /dbt retire`:\s+marts.old_report/,
  );
});

test("a removed model is retired with one command", async () => {
  const { code, output } = await runTidegate(["dbt", "retire", "--yes"], { cwd, env });
  expect(code, output).toBe(0);
  await sql(plain.url, "DROP TABLE marts.old_report");
  await expectSame("retire");
});

test(`${STEPS} random steps from the seed ${SEED} leave the two databases alike`, {
  timeout: 100_000 * STEPS,
}, async () => {
  const random = seeded(SEED, "dbt");
  const pick = <Item>(items: Item[]): Item => items[random.below(items.length)] as Item;
  const inProject = () => Object.keys(shop.extras).filter((name) => shop.extras[name]);
  for (let step = 0; step < STEPS; step++) {
    await inBoth(newRows(pick([1, 5, 20]), pick([1, 2, 3, 4])));
    const changes: Partial<Shop>[] = [
      { extras: { [`extra_${step}`]: pick(["table", "view", "incremental", "materialized_view"]) } },
      { extras: { [pick([...inProject(), "none"])]: pick([null, "table", "view"]) } },
      { readers: roles.slice(0, 2).filter(() => random.chance(0.5)) },
      { edition: shop.edition + 1 },
    ];
    for (const change of changes) if (random.chance(0.5)) await edit(change);

    const mustBuildAll = dropped.some((name) => shop.extras[name.replace("marts.", "")] !== null);
    const selection = mustBuildAll
      ? ""
      : pick(["", " --exclude revenue", ...SELECTORS.map((one) => ` -s ${one}`)]);
    await both(`build${selection}${pick(["", "", " --full-refresh"])}`);
  }
});
