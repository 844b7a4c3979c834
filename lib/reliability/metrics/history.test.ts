import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { SYSTEM } from "@/lib/model/access/actor";
import { db, transaction } from "@/lib/platform/db/client";
import { withTidegate } from "@/lib/testing/tidegate";
import { openGatedIncident, trackGatedIncident } from "../incidents/gated";
import { observeReport } from "../incidents/observe-report";
import { countUnownedBranches } from "./hygiene";

// Three days in Berlin, where the 29th has 23 hours: it lasts from 23:00 on the 28th to 22:00 UTC.
const WINDOW = "from=2026-03-28T00:00:00+01:00&to=2026-03-31T00:00:00+02:00";
const [MINUTE, HOUR] = [60, 3600];
const NAMESPACE = "postgres://warehouse:5432";

const tidegate = withTidegate();
const get = (path, query = "") => tidegate.api.get(`${path}?${WINDOW}&${query}`);
const rows = async (path, query) => (await get(path, query)).items;
const march = (time, minutes = 0) => new Date(Date.parse(`2026-03-${time}:00Z`) + minutes * 60_000);

const fresh = (within) => [{ type: "freshness", column: "at", within }];
const gated = { store: "warehouse", target: "shop" };
const STOCK = { ...gated, name: "stock", owner: "ops", tier: 2, tags: ["daily"], freshness: "12h" };
const REVISIONS = [
  [
    "20T00:00",
    {
      ...gated,
      name: "billing",
      owner: "finance",
      tier: 1,
      tags: ["daily", "money"],
      freshness: "24h",
      tables: [{ name: "orders", key: ["id"], checks: fresh("24h") }, { name: "refunds" }],
    },
  ],
  ["20T00:00", { ...STOCK, tables: [{ name: "levels", key: ["id"] }] }],
  ["29T12:00", { ...STOCK, tables: [{ name: "levels", key: ["id"], checks: fresh("7d") }] }],
  ["20T00:00", { name: "crm", owner: "ops", tier: 2, tags: [], freshness: "48h" }],
];

/** `minutes` are those of writing, auditing, waiting and applying. `age` is that of the newest row, at the audit. */
const PUBLISHES = [
  {
    id: "a",
    opened: "28T06:00",
    minutes: [10, 2, 17, 1],
    age: 2 * HOUR,
    results: { unique: "pass", amount: "warn" },
  },
  { id: "b1", opened: "28T22:00", minutes: [25, 5], age: 0, results: { unique: "fail", amount: "pass" } },
  {
    id: "b2",
    opened: "29T00:30",
    minutes: [30, 5, 50, 5],
    age: HOUR,
    results: { unique: "pass", amount: "warn" },
  },
  {
    id: "c",
    opened: "29T21:00",
    minutes: [20, 10, 28, 2],
    age: 0,
    results: { unique: "pass", amount: "pass", balanced: "fail" },
    waived: "balanced",
    rolledBack: "29T23:00",
  },
  {
    id: "d",
    opened: "30T06:00",
    minutes: [20, 3, 35, 2],
    age: 83 * MINUTE,
    results: { unique: "pass", amount: "warn", balanced: "fail" },
    waived: "balanced",
  },
  {
    id: "s",
    of: "stock",
    opened: "28T10:00",
    minutes: [20, 5, 0, 5],
    results: { unique: "pass", range: "skipped" },
    failedLive: "28T10:40",
  },
  { id: "t", of: "stock", opened: "30T10:00", minutes: [5, 5], results: { unique: "pass" } },
];

/** What the gate did, which only ever happens in order. */
const GATE = [
  ["28T10:40", "s", "fail_live"],
  ["28T22:30", "b1", "block"],
  ["28T22:45", "b1", "acknowledge"],
  ["29T02:00", "b2", "go_live"],
  ["29T21:30", "c", "block"],
  ["29T22:00", "c", "go_live"],
  ["29T23:00", "c", "finish_rollback"],
  ["29T23:05", "c", "acknowledge"],
  ["30T06:23", "d", "block"],
  ["30T07:00", "d", "go_live"],
];

const REPORTS = [
  ["28T08:00", "unique", "pass"],
  ["28T08:00", "not_null", "pass"],
  ["28T23:30", "unique", "fail"],
  ["29T00:30", "unique", "error"],
  ["29T03:30", "unique", "pass"],
  ["30T12:00", "freshness", "pass", HOUR],
];

const event = (job, run, eventType, time, name, facets = {}) => ({
  eventType,
  eventTime: march(time).toISOString(),
  job: { namespace: "scheduler", name: job },
  run: { runId: run },
  inputs: [{ namespace: NAMESPACE, name, facets }],
});
const reading = (run, start, end) => [
  event("digest", run, "START", start, "shop.orders"),
  event("digest", run, "COMPLETE", end, "shop.orders"),
];
const asserting = (time, success) =>
  event("test", time, "COMPLETE", time, "lake.events", {
    dataQualityAssertions: { assertions: [{ assertion: "unique", success }] },
  });
const EVENTS = [
  ...reading("before", "29T21:00", "29T21:10"),
  ...reading("for days", "26T08:00", "29T22:05"),
  ...reading("for days before", "26T08:00", "29T21:00"),
  ...reading("across", "29T21:50", "29T22:10"),
  ...reading("during", "29T22:30", "29T22:40"),
  ...reading("after", "29T23:10", "29T23:20"),
  {
    ...event("make_view", "view", "COMPLETE", "29T12:00", "shop.orders"),
    outputs: [
      { namespace: NAMESPACE, name: "reports.orders", facets: { datasetType: { datasetType: "VIEW" } } },
    ],
  },
  event("dashboard", "behind a view", "COMPLETE", "29T22:45", "reports.orders"),
  asserting("30T01:00", false),
  asserting("30T03:00", true),
];

async function definePipelines() {
  await db().store.create({ data: { name: "warehouse", kind: "postgres", settings: {}, encrypted: "" } });
  for (const [time, definition] of REVISIONS) {
    const { name, store: storeName, owner, tier, tags } = definition;
    const { revision } = await db().pipeline.upsert({
      where: { name },
      create: { name, storeName, owner, tier, tags, definition, revision: 1, createdAt: march(time) },
      update: { definition, revision: 2 },
    });
    await db().pipelineRevision.create({
      data: { pipelineName: name, revision, definition, author: "admin", createdAt: march(time) },
    });
  }
  await db().unownedBranchCount.createMany({
    data: [
      ["28T12:00", 2],
      ["30T12:00", 1],
    ].map(([time, count]) => ({ storeName: "warehouse", at: march(time), count })),
  });
  await db().pipelineTable.create({
    data: {
      pipelineName: "billing",
      name: "orders",
      datasetNamespace: NAMESPACE,
      datasetName: "shop.orders",
    },
  });
}

async function storePublish({
  id,
  of = "billing",
  opened,
  minutes,
  age,
  results,
  waived,
  rolledBack,
  failedLive,
}) {
  if (await db().publish.count({ where: { id } })) return;
  const table = of === "billing" ? "orders" : "levels";
  const [submittedAt, auditedAt, approvedAt, publishedAt] = minutes.map((_, step) =>
    march(
      opened,
      minutes.slice(0, step + 1).reduce((sum, part) => sum + part),
    ),
  );
  const audit = (kind, at, statuses, passed) => ({
    id: `${id}_${kind}`,
    pipelineName: of,
    kind,
    passed,
    finishedAt: at,
    results: {
      create: Object.entries(statuses).map(([name, status]) => ({
        name,
        type: name,
        table,
        status,
        blocking: true,
        at,
        ...(name === "freshness" && { column: "at", value: age }),
      })),
    },
  });
  const statuses = { ...results, ...(age !== undefined && { freshness: "pass" }) };
  await db().publish.create({
    data: {
      id,
      pipelineName: of,
      key: id[0],
      attempt: Number(id[1] ?? 1),
      auditId: `${id}_verified`,
      storeName: "warehouse",
      target: "shop",
      branch: id,
      base: 0,
      revision: 1,
      openedBy: "etl",
      state: rolledBack ? "rolled_back" : publishedAt ? "published" : "rejected",
      liveSeq: publishedAt && !rolledBack ? publishedAt.getTime() : null,
      createdAt: march(opened),
      submittedAt,
      auditedAt,
      approvedAt,
      publishedAt,
      rolledBackAt: rolledBack && march(rolledBack),
      // What never went live is released at once, and takes a day to remove.
      ...(!publishedAt && { releasedAt: auditedAt, removedAt: march(opened, 24 * 60) }),
      tables: { create: { name: table, load: "swap", columnsAfter: [] } },
      waivers: waived && {
        create: {
          id,
          table,
          check: waived,
          reason: "Known.",
          byId: "u",
          byName: "approver",
          expiresAt: publishedAt,
        },
      },
      audits: {
        create: [
          audit("verified", auditedAt, statuses, !Object.values(results).includes("fail")),
          ...(failedLive ? [audit("after_publish", march(failedLive), { reconcile: "fail" })] : []),
        ],
      },
    },
  });
}

function playGate([time, id, step]) {
  return transaction(async (tx) => {
    const [publish, at] = [await tx.publish.findUnique({ where: { id } }), march(time)];
    if (step === "fail_live")
      return openGatedIncident(tx, publish, { cause: "failed_check", checks: [], at });
    if (step !== "acknowledge") return trackGatedIncident(tx, publish, step, at);
    const open = await tx.incident.findFirst({ where: { subject: publish.pipelineName, endedAt: null } });
    await tx.incidentEntry.create({
      data: { incidentId: open.id, kind: step, at, actorId: "u", actorName: "approver" },
    });
  });
}

const report = ([time, name, status, value]) =>
  observeReport(SYSTEM, "crm", {
    format: "dbt",
    run: null,
    digest: time + name,
    results: [{ table: "contacts", name, type: name, status, value, blocking: true, at: march(time) }],
  });

const ARRIVALS = [
  ...PUBLISHES.map((publish) => () => storePublish(publish)),
  ...REPORTS.map((result) => () => report(result)),
  ...EVENTS.map((body) => () => tidegate.api.post("/lineage", body)),
];
const shuffled = (items, seed) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0];

async function emptyDatabase() {
  const lineage = await db().$queryRaw`SELECT tablename::text FROM pg_tables WHERE tablename LIKE 'lineage%'
    AND tablename <> 'lineage_totals'`;
  for (const table of [
    "pipelines",
    "stores",
    "audits",
    "incidents",
    "observations",
    ...lineage.map((row) => row.tablename),
  ]) {
    await db().$executeRawUnsafe(`DELETE FROM ${table}`);
  }
}

describe.each([
  ["in order", ARRIVALS],
  ["backwards", ARRIVALS.toReversed()],
  ["shuffled and repeated", shuffled([...ARRIVALS, ...ARRIVALS], 7)],
])("a history that arrives %s", (_, arrivals) => {
  beforeAll(async () => {
    await emptyDatabase();
    await definePipelines();
    for (const arrive of arrivals) await arrive();
    for (const step of GATE) await playGate(step);
    while ((await tidegate.api.get("/stats")).pendingEvents > 0)
      await new Promise((go) => setTimeout(go, 20));
  }, 60_000);

  test("gives every metric", async () => {
    expect(await get("/reliability")).toEqual({
      // a, s and t of six keys. The retry of b and the waivers of c and d do not raise it.
      gatePassRate: { passed: 3, total: 6 },
      // billing 11 of 17, stock 2 of 3, crm 4 of 6, and the lake's dataset 1 of 2.
      checkPassRate: { passed: 18, total: 28 },
      // billing 3.5 h, 0.5 h and 8 h; crm 4 h; the lake's dataset 2 h.
      mttr: {
        meanSeconds: 3.6 * HOUR,
        medianSeconds: 3.5 * HOUR,
        p90Seconds: expect.closeTo(6.4 * HOUR, 6),
        count: 5,
      },
      timeToAcknowledge: {
        meanSeconds: 10 * MINUTE,
        medianSeconds: 10 * MINUTE,
        p90Seconds: 14 * MINUTE,
        count: 2,
      },
      // 30, 90, 60, 60 and 30 minutes.
      timeToPublish: {
        meanSeconds: 54 * MINUTE,
        medianSeconds: 60 * MINUTE,
        p90Seconds: expect.closeTo(78 * MINUTE, 6),
        count: 5,
        writeSeconds: 20 * MINUTE,
        auditSeconds: 5 * MINUTE,
        waitSeconds: 26 * MINUTE,
        applySeconds: 3 * MINUTE,
      },
      exposure: { totalSeconds: HOUR, count: 1 },
      // b1 and t, against c, s and the two observed incidents.
      badLoads: { stopped: 2, gotThrough: 4 },
      freshness: { onTime: 2, total: 3, maxLagSeconds: 59.5 * HOUR },
      // orders, levels and contacts, but neither refunds nor the lake's dataset.
      coverage: { covered: 3, total: 5 },
      hygiene: { pastRetention: 1, unownedBranches: 1 },
      openIncidents: 1,
    });
  });

  test("gives each day its own, across the change to summer time", async () => {
    const days = await rows("/reliability/days", "timeZone=Europe/Berlin");
    const series = (pick) => days.map(pick);
    expect(series((day) => day.day)).toEqual(["2026-03-28", "2026-03-29", "2026-03-30"]);
    expect(series((day) => Object.values(day.gatePassRate))).toEqual([
      [2, 3],
      [0, 1],
      [1, 2],
    ]);
    expect(series((day) => Object.values(day.checkPassRate))).toEqual([
      [7, 10],
      [6, 10],
      [5, 8],
    ]);
    expect(series((day) => day.mttr.meanSeconds)).toEqual([null, 3.75 * HOUR, 3.5 * HOUR]);
    expect(series((day) => day.timeToAcknowledge.meanSeconds)).toEqual([15 * MINUTE, null, 5 * MINUTE]);
    expect(series((day) => day.timeToPublish.meanSeconds)).toEqual([30 * MINUTE, 90 * MINUTE, HOUR]);
    expect(series((day) => day.exposure.totalSeconds)).toEqual([null, null, HOUR]);
    expect(series((day) => Object.values(day.badLoads))).toEqual([
      [1, 1],
      [0, 1],
      [1, 2],
    ]);
    expect(series((day) => day.freshness.maxLagSeconds)).toEqual([18.8 * HOUR, 35.5 * HOUR, 59.5 * HOUR]);
    expect(series((day) => Object.values(day.coverage))).toEqual([
      [1, 4],
      [2, 4],
      [3, 5],
    ]);
    expect(series((day) => Object.values(day.hygiene).join())).toEqual(["1,2", "0,2", "1,1"]);

    const calendar = await rows("/reliability/calendar", "timeZone=Europe/Berlin&tier=1");
    expect(calendar.map(({ published, stopped, gotThrough }) => [published, stopped, gotThrough])).toEqual([
      [1, 1, 0],
      [1, 0, 0],
      [2, 0, 1],
    ]);
    expect(await rows("/reliability/calendar", "timeZone=Europe/Berlin&pipeline=crm")).toMatchObject([
      { checks: 2, failedChecks: 0 },
      { checks: 3, failedChecks: 2 },
      { checks: 1, failedChecks: 0 },
    ]);
  });

  test.each([
    ["pipeline", { billing: 17, crm: 6, stock: 3, null: 2 }],
    ["owner", { finance: 17, ops: 9, null: 2 }],
    ["tier", { 1: 17, 2: 9, null: 2 }],
    ["tag", { daily: 20, money: 17, null: 8 }],
  ])("gives the figures by %s, and the same under that filter", async (by, results) => {
    const groups = await rows("/reliability/groups", `by=${by}`);
    expect(
      Object.fromEntries(groups.map(({ group, checkPassRate }) => [group, checkPassRate.total])),
    ).toEqual(results);
    const { group, sample: _sample, ...figures } = groups[1];
    expect(await get("/reliability", `${by}=${group}`)).toEqual(figures);
  });

  test.each(["pipeline", "tag"])("its report by %s is what the separate calls give", async (by) => {
    const [before, from, to] = ["27T23:00", "29T09:07", "30T22:00"].map((time) => `2026-03-${time}:00Z`);
    const ask = (path, query) =>
      tidegate.api.get(`/reliability${path}?timeZone=Europe/Berlin&by=${by}&${query}`);
    const period = async (window) => ({
      ...(await ask("", window)),
      groups: (await ask("/groups", window)).items,
    });
    const report = await ask("/report", `before=${before}&from=${from}&to=${to}`);
    expect(report).toEqual({
      by,
      before: await period(`from=${before}&to=${from}`),
      figures: await period(`from=${from}&to=${to}`),
      days: (await ask("/days", `from=${from}&to=${to}`)).items,
    });
    expect(Math.min(report.before.checkPassRate.total, report.figures.checkPassRate.total)).toBeGreaterThan(
      0,
    );
  });

  test("the report of a long window has the days that lead up to today", async () => {
    const ask = (path) => tidegate.api.get(`/reliability${path}from=1970-01-01&to=2199-12-31`);
    const [{ figures, days }, whole] = [await ask("/report?"), await ask("?")];
    expect(figures.checkPassRate).toEqual(whole.checkPassRate);
    expect(days).toHaveLength(1100);
    expect(Date.now() - Date.parse(days.at(-1).day)).toBeLessThan(25 * HOUR * 1000);
    const [first, last] = [days[0].day, days.at(-1).day];
    const { items } = await tidegate.api.get(`/reliability/days?from=${first}&to=${last}`);
    expect(days.slice(0, -1)).toEqual(items);
  });

  test("gives the rows behind them", async () => {
    expect(await rows("/reliability/freshness")).toMatchObject([
      { pipeline: "stock", basis: "publish", lagSeconds: 59.5 * HOUR, late: true },
      { pipeline: "billing", basis: "column", lagSeconds: 17 * HOUR, late: false },
      { pipeline: "crm", basis: "column", lagSeconds: 11 * HOUR, late: false },
    ]);
    expect(await rows("/reliability/exposures")).toMatchObject([
      {
        id: "c",
        seconds: HOUR,
        readerCount: 4,
        readers: ["for days", "across", "during", "behind a view"].map((runId) => ({ runId })),
      },
    ]);
    expect((await rows("/reliability/bad-loads")).map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
      "t rejected",
      "lake.events observed",
      "c rolled_back",
      "contacts observed",
      "b blocked",
      "s failed_live",
    ]);
    expect(
      (await rows("/reliability/publishes")).map(({ id, seconds }) => `${id} ${seconds / MINUTE}`),
    ).toEqual(["d 60", "c 60", "b2 90", "s 30", "a 30"]);
    expect((await rows("/reliability/coverage")).filter(({ covered }) => !covered)).toMatchObject([
      { table: "refunds", checked: false },
      { table: "lake.events", namespace: NAMESPACE, key: true, notNull: false },
    ]);
  });

  test("ranks the checks, and gives each one's history", async () => {
    const { failing, flipping, alwaysWaived } = await get("/reliability/checks");
    expect([failing.length, failing[0]]).toMatchObject([6, { name: "amount", failed: 3, total: 5 }]);
    expect(flipping).toMatchObject([{ name: "amount", flips: 4 }]);
    expect(alwaysWaived).toMatchObject([{ name: "balanced", blocked: 2, waived: 2 }]);

    const history = (query) => rows("/reliability/checks/history", query);
    expect(await history("pipeline=billing&table=orders&name=balanced")).toMatchObject([
      { key: "d", waived: true },
      { key: "c", waived: true },
    ]);
    expect((await history("pipeline=billing&table=orders&name=freshness")).map(({ value }) => value)).toEqual(
      [83 * MINUTE, 0, HOUR, 0, 2 * HOUR],
    );
    expect(await history(`namespace=${NAMESPACE}&table=lake.events&name=unique`)).toMatchObject([
      { status: "pass" },
      { status: "fail" },
    ]);
  });
});

test("the number of unowned branches is noted when it changes", async () => {
  await db().unownedBranch.createMany({
    data: ["a", "b", "c"].map((name) => ({ storeName: "warehouse", name })),
  });
  for (const _ of [1, 2]) await countUnownedBranches.run();
  const noted = await db().unownedBranchCount.findMany({ where: { count: 3 } });
  expect([noted.length, (await tidegate.api.get("/reliability")).hygiene.unownedBranches]).toEqual([1, 3]);
});

test("after a rollback, the lag is that of the version which is live again", async () => {
  const { items } = await tidegate.api.get("/reliability/freshness?pipeline=billing&to=2026-03-30T00:05:00Z");
  expect(items).toMatchObject([{ publishId: "b2", lagSeconds: 24 * HOUR, late: false }]);
});

test.each(["from=2020-01-01&to=2020-02-01", "from=2999-01-01"])(
  "the empty window %s has no data, and no zero or hundred",
  async (window) => {
    const none = { meanSeconds: null, medianSeconds: null, p90Seconds: null, count: 0 };
    expect(await tidegate.api.get(`/reliability?${window}`)).toMatchObject({
      gatePassRate: { total: 0 },
      checkPassRate: { total: 0 },
      mttr: none,
      timeToAcknowledge: none,
      timeToPublish: { ...none, writeSeconds: null },
      exposure: { totalSeconds: null },
      badLoads: { stopped: 0, gotThrough: 0 },
      freshness: { total: 0, maxLagSeconds: null },
      coverage: { total: 0 },
      hygiene: null,
    });
  },
);
