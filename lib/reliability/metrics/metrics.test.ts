import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { SYSTEM } from "@/lib/model/access/actor";
import { db, transaction } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { withTidegate } from "@/lib/testing/tidegate";
import { trackGatedIncident } from "../incidents/gated";
import { observeReport } from "../incidents/observe-report";
import { observeResults } from "../incidents/observed";

const tidegate = withTidegate();
const HOUR = 3600;
const march = (dayAndTime) => new Date(`2026-03-${dayAndTime}:00Z`);
const get = (path) => tidegate.api.get(path);

const createPipeline = (name) => db().pipeline.create({ data: { name, definition: { name }, revision: 1 } });

async function attempt(pipelineName, key, origin = "pipeline") {
  const attempt = 1 + (await db().publish.count({ where: { pipelineName, key } }));
  const place = { storeName: "w", target: "t", branch: "b", base: 0, revision: 1, openedBy: "etl" };
  return db().publish.create({
    data: { id: newId(), pipelineName, key, attempt, origin, state: "rejected", ...place },
  });
}

const move = (publish, transition, time) =>
  transaction((tx) => trackGatedIncident(tx, publish, transition, march(time)));

async function audit(publish, time, passed, statuses, waived = false) {
  const at = march(time);
  const results = statuses.map((status, index) => ({
    name: `check_${index}`,
    type: "sql",
    blocking: true,
    at,
    ...(status === "model" ? { status: "error", counted: false } : { status }),
  }));
  const { id: auditId } = await db().audit.create({
    data: {
      id: newId(),
      pipelineName: publish.pipelineName,
      publishId: publish.id,
      kind: "verified",
      passed,
      waived,
      finishedAt: at,
      results: { create: results },
    },
  });
  if (passed === false) await move({ ...publish, auditId }, "block", time);
}

describe("a gated history", () => {
  beforeAll(async () => {
    await createPipeline("billing");
    await createPipeline("stock");
    const adoption = await attempt("billing", "adopted", "adoption");
    await audit(adoption, "26T06:00", true, ["pass"]);

    // Key a passes at once.
    const a = await attempt("billing", "a");
    await audit(a, "27T06:00", true, ["pass", "pass", "warn"]);
    await move(a, "go_live", "27T07:00");

    // Key b is blocked twice and rejected; its third attempt goes live. One incident, of 4 h.
    const b1 = await attempt("billing", "b");
    await audit(b1, "28T22:30", false, ["pass", "fail", "skipped", "model"]);
    await move(b1, "reject", "28T22:45");
    await audit(await attempt("billing", "b"), "28T23:30", false, ["error", "pass", "missing"]);
    const b3 = await attempt("billing", "b");
    await audit(b3, "29T02:00", true, ["pass", "pass"]);
    await move(b3, "go_live", "29T02:30");

    // Key c passes only with a waiver, and is rolled back. Key d mends that after 1 h.
    const c = await attempt("billing", "c");
    await audit(c, "29T21:30", true, ["fail"], true);
    await move(c, "go_live", "29T21:40");
    await move(c, "roll_back", "29T21:50");
    await move(c, "finish_rollback", "29T22:00");
    const d = await attempt("billing", "d");
    await audit(d, "29T22:20", null, []);
    await audit(d, "29T22:30", true, ["pass"]);
    await move(d, "go_live", "29T23:00");

    // Another pipeline has an incident of 10 h, and one that an adoption does not end.
    const e = await attempt("stock", "a");
    await audit(e, "27T00:00", false, ["fail"]);
    await move(e, "go_live", "27T10:00");
    await audit(await attempt("stock", "f"), "30T06:00", false, ["fail"]);
    await move(await attempt("stock", "adopted", "adoption"), "go_live", "30T07:00");
  });

  test("gives the figures worked out above", async () => {
    expect(await get("/reliability?from=&to=&pipeline=")).toMatchObject({
      gatePassRate: { passed: 2, total: 6 },
      checkPassRate: { passed: 7, total: 13 },
      mttr: {
        meanSeconds: 5 * HOUR,
        medianSeconds: 4 * HOUR,
        p90Seconds: expect.closeTo(8.8 * HOUR),
        count: 3,
      },
      openIncidents: 1,
    });
  });

  test("a retry inside the window does not count when its key was first audited before it", async () => {
    expect(await get("/reliability?pipeline=billing&from=2026-03-29&to=2026-03-29T21:30:00Z")).toMatchObject({
      gatePassRate: { passed: 0, total: 0 },
      checkPassRate: { passed: 2, total: 2 },
      mttr: { meanSeconds: 4 * HOUR, medianSeconds: 4 * HOUR, p90Seconds: 4 * HOUR, count: 1 },
      openIncidents: 0,
    });
  });

  test("an empty window has no MTTR, and still tells what is open", async () => {
    expect(await get("/reliability?to=0001-01-01T00:01:00Z")).toMatchObject({
      mttr: { meanSeconds: null, medianSeconds: null, p90Seconds: null, count: 0 },
      openIncidents: 1,
    });
  });

  test("days follow the viewer's clock across a daylight-saving change", async () => {
    // In Berlin the 29th lasts from 23:00 to 22:00 UTC.
    const window = "from=2026-03-28T00:00:00+01:00&to=2026-04-01T00:00:00+02:00";
    const { items } = await get(`/reliability/days?pipeline=billing&timeZone=Europe/Berlin&${window}`);
    expect(
      items.map((d) => [d.day, d.gatePassRate.total, d.checkPassRate.total, d.mttr.meanSeconds]),
    ).toEqual([
      ["2026-03-28", 1, 2, null],
      ["2026-03-29", 1, 5, 4 * HOUR],
      ["2026-03-30", 1, 1, HOUR],
      ["2026-03-31", 0, 0, null],
    ]);
  });

  test("each pipeline has its own figures", async () => {
    expect((await get("/reliability/groups?by=pipeline")).items).toMatchObject([
      { group: "billing", gatePassRate: { passed: 2, total: 4 }, mttr: { meanSeconds: 2.5 * HOUR } },
      { group: "stock", checkPassRate: { passed: 0, total: 2 }, openIncidents: 1 },
    ]);
  });

  test("the rows behind each figure add up to it, page by page", async () => {
    const all = async (path) => {
      const rows = [];
      for (let cursor = ""; cursor !== null; ) {
        const page = await get(`${path}&limit=2&cursor=${cursor}`);
        rows.push(...page.items);
        cursor = page.next;
      }
      return rows;
    };
    const keys = await all("/reliability/keys?pipeline=billing");
    expect(keys.map(({ key, outcome }) => `${key} ${outcome}`)).toEqual([
      "d passed",
      "c waived",
      "b blocked",
      "a passed",
    ]);
    expect(new Set((await all("/reliability/results?")).map(({ id }) => id)).size).toBe(13);
    expect(await all("/reliability/results?passed=false")).toHaveLength(6);
    expect(await all("/incidents?state=ended&pipeline=billing")).toMatchObject([
      { cause: "rolled_back", seconds: HOUR },
      { cause: "blocked", seconds: 4 * HOUR, checks: ["check_0", "check_1", "check_2", "check_3"] },
    ]);
    expect(await all("/incidents?")).toHaveLength(4);
  });

  test.each([
    ["/reliability?from=yesterday", 400, /from: must be a time/],
    ["/reliability?from=2026-02-01&to=2026-01-01", 400, /later than/],
    ["/reliability?pipeline=nope", 404, /no pipeline named `nope`/],
    ["/reliability/days?timeZone=Mars/Olympus", 400, /must be a time zone/],
    ["/reliability/days?from=1990-01-01", 400, /limit of 1100 days/],
    ["/reliability/report?to=2026-03-01", 400, /from: /],
    ["/incidents?cursor=x", 400, /earlier page/],
  ])("%s is refused with the reason", async (path, status, message) => {
    const reply = await tidegate.api.call("GET", path);
    expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringMatching(message)]);
  });
});

test("observed incidents follow event time, whatever the order and the repeats", async () => {
  const history = [
    ["orders", "unique", "pass", "01T00:00"],
    ["orders", "unique", "fail", "01T01:00"],
    ["orders", "not_null", "error", "01T02:00"],
    ["orders", "unique", "pass", "01T03:00"],
    ["orders", "not_null", "warn", "01T04:00"],
    ["orders", "not_null", "skipped", "01T05:00"],
    ["orders", "not_null", "pass", "01T06:00"],
    ["orders", "unique", "fail", "02T00:00"],
    ["orders", "unique", "pass", "02T01:00"],
    ["customers", "unique", "fail", "01T02:00"],
  ].map(([table, name, status, time]) => ({
    table,
    name,
    status,
    type: "dbt",
    blocking: true,
    at: march(time),
  }));
  const twice = [...history, ...history];
  const shuffles = fc.sample(fc.shuffledSubarray(twice, { minLength: twice.length }), {
    seed: 7,
    numRuns: 3,
  });

  for (const order of [history, history.toReversed(), ...shuffles]) {
    const { name } = await createPipeline(newId());
    for (const result of order)
      await transaction((tx) =>
        observeResults(tx, { owner: { pipelineName: name }, results: [result], receivedAt: new Date() }),
      );
    expect((await get(`/incidents?pipeline=${name}`)).items).toMatchObject([
      { dataset: "orders", seconds: HOUR, checks: ["unique"] },
      { dataset: "orders", seconds: 5 * HOUR, checks: ["not_null", "unique"] },
      { dataset: "customers", openedAt: march("01T02:00").toISOString(), endedAt: null },
    ]);
  }
}, 60_000);

test("results reported for a pipeline open an incident and end it, and a repeated file counts once", async () => {
  await tidegate.api.put("/pipelines/observed", { name: "observed" });
  const send = (status, time) =>
    observeReport(SYSTEM, "observed", {
      format: "dbt",
      digest: `${status} ${time}`,
      results: [{ table: "orders", name: "unique", type: "unique", blocking: true, status, at: march(time) }],
    });
  await send("fail", "05T10:00");
  await send("fail", "05T10:00");
  expect(await get("/reliability?pipeline=observed")).toMatchObject({ openIncidents: 1 });
  await send("pass", "05T12:00");
  expect(await get("/reliability?pipeline=observed")).toMatchObject({
    checkPassRate: { passed: 1, total: 2 },
    mttr: { meanSeconds: 2 * HOUR, count: 1 },
    openIncidents: 0,
  });
});
