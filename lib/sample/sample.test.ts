import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { createPerson } from "@/lib/testing/people";
import { clusterUrl, createDatabase, sql, urlFor } from "@/lib/testing/postgres";
import { READY } from "@/lib/testing/process";
import { API_SERVER, CLI } from "@/lib/testing/programs";
import { withTidegate } from "@/lib/testing/tidegate";
import { loadSample } from "./load";
import { getSample } from "./status";
import { lineageProjected } from "./waiting";

/** Tidegate's role is no superuser here. */
const owner = { name: `owner_${newId()}`, password: newId() };
const tidegate = withTidegate(async () => {
  const { name, drop } = await createDatabase();
  await sql(
    clusterUrl(),
    `CREATE ROLE ${owner.name} LOGIN PASSWORD '${owner.password}'; ALTER DATABASE ${name} OWNER TO ${owner.name}`,
  );
  return {
    name,
    url: urlFor(name, owner),
    drop: () => drop().then(() => sql(clusterUrl(), `DROP ROLE ${owner.name}`)),
  };
});
const SLOW = 360_000;
const HOUR_MS = 3_600_000;

const get = (path) => tidegate.api.get(path);
const load = (options = {}) => loadSample({ serverUrl: tidegate.url, progress: () => undefined, ...options });
const inWarehouse = async (text) => sql(urlFor((await getSample()).database), text);
const latest = async (pipeline) => get(`/publishes/${(await get(`/pipelines/${pipeline}`)).recent[0].id}`);
const reaches = (id, state) =>
  expect.poll(async () => (await get(`/publishes/${id}`)).state, { timeout: 30_000 }).toBe(state);

/** How many rows each of Tidegate's tables has, but for those that change by themselves. */
async function rowCounts() {
  await lineageProjected();
  const rows = await sql(
    tidegate.databaseUrl,
    `SELECT tablename, (xpath('//n/text()', query_to_xml(format('SELECT count(*) n FROM %I', tablename), false, true, '')))[1]::text AS count
     FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('workers', 'lineage_touches')`,
  );
  return Object.fromEntries(rows.map(({ tablename, count }) => [tablename, Number(count)]));
}

const leftOnServer = (database) =>
  sql(
    clusterUrl(),
    "SELECT datname FROM pg_database WHERE datname = $1 UNION SELECT rolname FROM pg_roles WHERE starts_with(rolname, $1)",
    [database],
  );

const serveDemo = () => startNode([API_SERVER, "--demo"], { PORT: "0" });

test("a role that cannot create a database is told what to grant", async () => {
  const server = serveDemo();
  onTestFinished(() => server.signal("SIGKILL"));
  expect(await server.exited).toBe(1);
  expect(server.output()).toContain(`ALTER ROLE ${owner.name} CREATEDB CREATEROLE`);
});

describe("loaded by `--demo` after a kill -9 midway, beside a user's own pipeline and lineage", () => {
  let printed: string[];
  let before: Record<string, number>;
  let approver: Awaited<ReturnType<typeof createPerson>>;
  let own: unknown;

  beforeAll(async () => {
    // Or else each server that starts would make a link for the first one.
    await createPerson(tidegate.url, "admin");
    approver = await createPerson(tidegate.url, "approver");
    own = await tidegate.api.put("/pipelines/mine", { name: "mine" });
    await tidegate.api.post("/lineage", {
      eventType: "COMPLETE",
      eventTime: new Date(),
      run: { runId: crypto.randomUUID() },
      job: { namespace: "mine", name: "job" },
      outputs: [{ namespace: "mine", name: "table" }],
    });
    before = await rowCounts();
    await sql(clusterUrl(), `ALTER ROLE ${owner.name} CREATEDB CREATEROLE`);
    const killed = serveDemo();
    await killed.waitFor(/day 5 of 30/).finally(() => killed.signal("SIGKILL"));
    const loader = serveDemo();
    await loader.waitFor(READY).finally(() => loader.signal("SIGTERM"));
    printed = [killed.output(), loader.output()];
  }, SLOW);
  afterAll(() => tidegate.api.call("DELETE", "/sample"), SLOW);

  test("there is one sample", async () => {
    expect(printed).toEqual([expect.not.stringMatching(READY), expect.stringContaining("left incomplete")]);
    const owned = "SELECT datname FROM pg_database WHERE datdba = $1::regrole AND datname LIKE 'sample%'";
    expect(await sql(clusterUrl(), owned, [owner.name])).toEqual([{ datname: (await getSample()).database }]);
  });

  test("one publish waits with a new column and a true finding, one is blocked, and one is rolled back", async () => {
    const waiting = await latest("sample_customers");
    const customers = waiting.tables.find(({ name }) => name === "dim_customers");
    expect(waiting).toMatchObject({ state: "pending", sample: true });
    expect(customers.rowsAfter).toBeGreaterThan(customers.rowsBefore);
    expect(customers.columnsAfter.slice(customers.columnsBefore.length)).toMatchObject([
      { name: "loyalty_tier" },
    ]);
    expect(waiting.results.filter(({ status }) => status !== "pass")).toEqual([]);
    expect(waiting.findings).toMatchObject([
      {
        table: "dim_customers",
        column: "revenue",
        segment: { column: "country", value: "JP" },
        strong: true,
      },
    ]);
    expect(
      await inWarehouse(`
        SELECT country FROM ${customers.sealedName} new JOIN core.dim_customers live USING (customer_id, country)
        GROUP BY 1 HAVING sum(new.revenue) > 50 * sum(live.revenue)`),
    ).toEqual([{ country: "JP" }]);

    const blocked = await latest("sample_billing");
    expect(blocked.results.filter(({ blocks }) => blocks)).toMatchObject([
      { column: "billing_id", failedRows: 12 },
    ]);
    expect(await inWarehouse("SELECT FROM finance.fct_orders WHERE billing_id IS NULL")).toEqual([]);

    expect((await latest("sample_revenue")).state).toBe("rolled_back");
    expect(
      await inWarehouse("SELECT max(revenue) BETWEEN 1000 AND 50000 AS sane FROM reports.weekly_revenue"),
    ).toEqual([{ sane: true }]);
  });

  test("its history covers a month, and gives the figures that its story implies", async () => {
    // 31, 11 and 16 keys. Seven were blocked; six of those were fixed after 800 minutes in all, and
    // four of the fixes then waited 16 minutes for approval. Two more were waived after 16 minutes, and
    // a source failed for an hour.
    const { gatePassRate, mttr, openIncidents, ...others } = await get("/reliability");
    expect([gatePassRate, mttr.count, openIncidents]).toEqual([{ passed: 49, total: 58 }, 9, 3]);
    expect(mttr.meanSeconds / 60).toBeCloseTo((800 + 6 * 16 + 60) / 9, 0);
    expect(others).toMatchObject({
      timeToAcknowledge: { count: 7 },
      badLoads: { stopped: 7, gotThrough: 3 },
      freshness: { onTime: 3, total: 4 },
      coverage: { covered: 2, total: 9 },
    });
    expect((await get("/reliability/exposures")).items).toMatchObject([{ readerCount: 2 }]);
    expect((await get("/reliability/checks")).alwaysWaived).toMatchObject([{ name: "range_price" }]);
    const [blocked] = (await get("/incidents?state=open&pipeline=sample_billing")).items;
    expect((await get(`/incidents/${blocked.id}/upstream`)).items).toMatchObject([
      { kind: "incident", detail: "not_null_billing_id" },
    ]);
    const { items } = await get("/reliability/days");
    expect(items.filter((day) => day.checkPassRate.total > 0).length).toBeGreaterThanOrEqual(30);

    const { timeline } = await latest("sample_revenue");
    expect(timeline.map(({ at }) => at)).toEqual(timeline.map(({ at }) => at).sort());
    expect(Date.now() - Date.parse(timeline[0].at)).toBeGreaterThan(HOUR_MS);
    expect(await get("/pipelines/mine")).toEqual(own);
  });

  test("lineage leads from a raw table, through the gated ones, to a report job", async () => {
    const [{ namespace, name }] = (await get("/pipelines/sample_billing")).datasets;
    const query = new URLSearchParams({ type: "dataset", namespace, name, direction: "both", depth: "5" });
    const { nodes } = await get(`/graph?${query}`);
    const names = nodes.map((node) => node.name).join("\n");
    const ids = nodes.filter((node) => node.name.endsWith("raw.orders")).map(({ id }) => id);
    expect(await tidegate.api.post("/graph/status", { ids })).toMatchObject({
      items: [{ observed: { audit: "fail" } }],
    });
    expect(names).toMatch(/raw\.orders$/m);
    expect(names).toMatch(/marts\.daily_revenue$/m);
    expect(names).toMatch(/^send_revenue_digest$/m);
    expect(names).not.toMatch(/wap_/);
    expect(await get("/stats")).toMatchObject({ setAsideEvents: 0 });
  });

  test("it leaves no credential behind", async () => {
    const { users, sessions, pipeline_tokens } = before;
    expect(await rowCounts()).toMatchObject({ users, sessions, pipeline_tokens });
    expect(printed.join()).not.toMatch(/tg_|session_token|postgresql:/);
  });

  test("loading it again adds nothing", async () => {
    const loaded = await rowCounts();
    await load();
    expect(await rowCounts()).toEqual(loaded);
  });

  test(
    "approving and rolling back change the sample warehouse",
    async () => {
      const { id, evidence, tables } = await latest("sample_customers");
      const { rowsBefore, rowsAfter } = tables.find(({ name }) => name === "dim_customers");
      await approver.api.post(`/publishes/${id}/approve`, { evidence });
      await reaches(id, "published");
      expect(await inWarehouse("SELECT loyalty_tier FROM core.dim_customers")).toHaveLength(rowsAfter);

      await approver.api.post(`/publishes/${id}/rollback`, { reason: "Trying it out" });
      await reaches(id, "rolled_back");
      expect(await inWarehouse("SELECT FROM core.dim_customers")).toHaveLength(rowsBefore);
      expect(await inWarehouse("SELECT FROM reports.top_customers")).not.toEqual([]);
    },
    SLOW,
  );

  test("it is not removed by an approver, or while a user's pipeline is in its store", async () => {
    expect((await approver.api.call("DELETE", "/sample")).status).toBe(403);
    await db().pipeline.update({ where: { name: "mine" }, data: { storeName: "sample_warehouse" } });
    const refusal = await tidegate.api.call("DELETE", "/sample");
    await db().pipeline.update({ where: { name: "mine" }, data: { storeName: null } });
    expect([refusal.status, refusal.body.error.message]).toEqual([409, expect.stringContaining("`mine`")]);
    expect(await inWarehouse("SELECT FROM raw.products")).toHaveLength(24);
  });

  test(
    "removing it, even twice, leaves what was there before and a line in the action log",
    async () => {
      const { database } = await getSample();
      const env = { TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN };
      const remove = startNode([CLI, "sample", "remove"], env);
      expect([await remove.exited, remove.output()]).toEqual([0, expect.stringContaining(database)]);
      expect(await tidegate.api.call("DELETE", "/sample")).toMatchObject({
        status: 200,
        body: { state: "absent" },
      });
      expect(await rowCounts()).toEqual({ ...before, actions: before.actions + 1 });
      expect(await leftOnServer(database)).toEqual([]);
    },
    SLOW,
  );

  test(
    "a load that is stopped midway clears itself away",
    async () => {
      const empty = await rowCounts();
      const stop = new AbortController();
      const progress = (line) => line.includes("day 5") && stop.abort();
      await expect(load({ signal: stop.signal, progress })).rejects.toThrow(/aborted/);
      expect(await rowCounts()).toEqual(empty);
    },
    SLOW,
  );

  test("a user's pipeline with one of its names is left alone", async () => {
    const theirs = await tidegate.api.put("/pipelines/sample_billing", { name: "sample_billing" });
    await expect(load()).rejects.toThrow(/needs the name `sample_billing`/);
    await tidegate.api.call("DELETE", "/sample");
    expect(await get("/pipelines/sample_billing")).toEqual(theirs);
  });
});
