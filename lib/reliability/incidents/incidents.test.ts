import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { SYSTEM } from "@/lib/model/access/actor";
import { newId } from "@/lib/platform/ids";
import { createPerson, type Person } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";
import { observeReport } from "./observe-report";

const tidegate = withTidegate();
const at = (hour) => new Date(Date.UTC(2026, 2, 1, hour));
const get = (path) => tidegate.api.get(path);
let onCall: Person;
beforeAll(async () => {
  onCall = await createPerson(tidegate.url, "approver");
});

async function observedPipeline() {
  const name = newId();
  await tidegate.api.put(`/pipelines/${name}`, { name });
  const send = (check, status, time, { table = "orders", run = null } = {}) =>
    observeReport(SYSTEM, name, {
      format: "dbt",
      run,
      digest: newId(),
      results: [
        {
          table,
          name: check,
          type: check,
          blocking: true,
          status,
          at: time instanceof Date ? time : at(time),
        },
      ],
    });
  const incidents = async () => (await get(`/incidents?pipeline=${name}`)).items;
  return { name, send, incidents, figures: () => get(`/reliability?pipeline=${name}`) };
}

const respond = ({ id }, deed, body) => onCall.api.post(`/incidents/${id}/${deed}`, body);
const told = ({ timeline }) => timeline.map(({ event, text }) => [event, text].filter(Boolean).join(" "));
const notesOf = async ({ id }) =>
  told(await get(`/incidents/${id}`)).filter((line) => line.startsWith("note"));

test("repeats join the open incident, and each response is recorded once however often it is sent", async () => {
  const { send, incidents, figures } = await observedPipeline();
  await send("unique", "fail", 1);
  await send("unique", "fail", 2);
  const [incident, ...others] = await incidents();
  expect(others).toEqual([]);
  for (const _ of [1, 2]) {
    await respond(incident, "acknowledge");
    await respond(incident, "assign", { assignee: onCall.id });
    await respond(incident, "notes", { text: "Asked the source's team." });
    await respond(incident, "root-cause", { text: "A double load." });
  }
  const shown = await get(`/incidents/${incident.id}`);
  expect(told(shown)).toEqual([
    "fail unique",
    "open",
    "fail unique",
    "acknowledge",
    `assign ${onCall.name}`,
    "note Asked the source's team.",
    "root_cause A double load.",
  ]);
  expect((await get(`/incidents?assignee=${onCall.id}`)).items).toMatchObject([
    { id: incident.id, acknowledgedBy: onCall.name, rootCause: "A double load." },
  ]);
  expect((await figures()).timeToAcknowledge).toMatchObject({
    count: 1,
    meanSeconds: (Date.parse(shown.acknowledgedAt) - +at(1)) / 1000,
  });
  expect(await respond(incident, "assign", { assignee: null })).toMatchObject({ assignee: null });
});

test("a response that cannot be taken is refused with the reason", async () => {
  const { send, incidents } = await observedPipeline();
  await send("unique", "fail", 1);
  await send("unique", "pass", 2);
  const [{ id }] = await incidents();
  const viewer = await createPerson(tidegate.url, "viewer");
  for (const [person, path, body, status, message] of [
    [viewer, `${id}/notes`, { text: "x" }, 403, /approver/],
    [onCall, `${id}/notes`, { text: " " }, 400, /must not be empty/],
    [onCall, `${id}/assign`, { assignee: viewer.id }, 400, /active approver or admin/],
    [onCall, `${id}/acknowledge`, {}, 409, /it is over/],
    [onCall, `${id}/close`, { reason: "Retired." }, 409, /it is over/],
    [onCall, "nope/acknowledge", {}, 404, /no incident `nope`/],
  ]) {
    const reply = await person.api.call("POST", `/incidents/${path}`, body);
    expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringMatching(message)]);
  }
});

test("one that is closed by hand stays closed through late results, and out of MTTR", async () => {
  const { send, incidents, figures } = await observedPipeline();
  await send("retired", "fail", 2);
  const [incident] = await incidents();
  for (const _ of [1, 2]) await respond(incident, "close", { reason: "The check is retired." });
  await send("retired", "fail", 1);
  await send("retired", "fail", 3);
  expect(await incidents()).toMatchObject([
    { id: incident.id, state: "closed", openedAt: at(1).toISOString() },
  ]);
  expect(await figures()).toMatchObject({ mttr: { count: 0 }, openIncidents: 0 });

  const failedAt = new Date();
  await send("unique", "fail", failedAt);
  const passedAt = new Date();
  await send("unique", "pass", passedAt);
  const meanSeconds = (+passedAt - +failedAt) / 1000;
  expect(await figures()).toMatchObject({ mttr: { count: 1, meanSeconds }, openIncidents: 0 });
});

test("a late failure that joins two incidents keeps the notes of both, and both links", async () => {
  const { send, incidents } = await observedPipeline();
  await send("unique", "fail", 1);
  const [first] = await incidents();
  await respond(first, "acknowledge");
  await respond(first, "notes", { text: "one" });
  await send("unique", "pass", 3);
  await send("not_null", "fail", 5);
  const [second] = await incidents();
  await respond(second, "notes", { text: "two" });

  await send("not_null", "fail", 2);
  expect(await incidents()).toMatchObject([{ openedAt: at(1).toISOString(), acknowledgedBy: onCall.name }]);
  for (const link of [first, second]) expect(await notesOf(link)).toEqual(["note one", "note two"]);
});

test("a late pass that splits an incident leaves each note with the part that it was about", async () => {
  const { send, incidents } = await observedPipeline();
  await send("unique", "fail", 1);
  const [incident] = await incidents();
  const { timeline } = await respond(incident, "notes", { text: "one" });
  const noted = Date.parse(timeline.at(-1).at);
  await send("unique", "fail", new Date(noted + 2));
  await respond(incident, "notes", { text: "two" });

  await send("unique", "pass", new Date(noted + 1));
  const [open, ended] = await incidents();
  expect([open.id, open.state, await notesOf(open)]).toEqual([incident.id, "open", ["note two"]]);
  expect([ended.state, await notesOf(ended)]).toEqual(["ended", ["note one"]]);
});

describe("with lineage", () => {
  const dataset = (name, facets = {}) => ({
    namespace: "postgres://lake:5432",
    name: `shop.${name}`,
    facets,
  });
  const columns = (...names) => ({ schema: { fields: names.map((name) => ({ name, type: "text" })) } });
  const event = (job, hour, eventType, inputs, outputs, facets = {}) => ({
    eventType,
    eventTime: at(hour).toISOString(),
    job: { namespace: "scheduler", name: job },
    run: { runId: randomUUID(), facets },
    inputs,
    outputs,
  });
  const failing = { dataQualityAssertions: { assertions: [{ assertion: "unique", success: false }] } };
  async function ingest(...events) {
    await tidegate.api.post("/lineage/batch", events);
    await expect.poll(async () => (await get("/stats")).pendingEvents, { timeout: 20_000 }).toBe(0);
  }
  const incidentOn = async (name) =>
    (await get("/incidents?state=open")).items.find((one) => one.dataset === name);

  test("the likely causes are what went wrong upstream in the day before, and nothing else", async () => {
    await ingest(
      event("extract", -40, "FAIL", [], [dataset("raw", columns("id", "total"))]),
      event("extract", 5, "FAIL", [], [dataset("raw", columns("id", "amount"))]),
      event("test_raw", 6, "COMPLETE", [dataset("raw", failing)], []),
      event("model", 7, "COMPLETE", [dataset("raw")], [dataset("sales")]),
      event("report", 8, "FAIL", [dataset("sales")], [dataset("digest", failing)]),
    );
    const { send } = await observedPipeline();
    await send("not_null", "fail", 9, { table: "sales" });
    const { id } = await incidentOn("sales");
    expect((await get(`/incidents/${id}`)).datasets).toMatchObject([{ name: "shop.sales" }]);
    expect((await get(`/incidents/${id}/upstream`)).items).toMatchObject([
      { kind: "incident", ref: (await incidentOn("shop.raw")).id, distance: 1 },
      { kind: "failed_run", node: { name: "extract" }, at: at(5).toISOString() },
      { kind: "schema_change", node: { name: "shop.raw" }, detail: "amount, total" },
    ]);
  });

  test("when dbt's file takes the place of its assertions, the acknowledgement goes with it", async () => {
    const run = randomUUID();
    await ingest(
      event("dbt", 1, "COMPLETE", [dataset("stock", failing)], [], { dbt_run: { invocation_id: run } }),
    );
    const asserted = await incidentOn("shop.stock");
    await respond(asserted, "acknowledge");
    const { name, send } = await observedPipeline();
    await send("unique", "fail", 1, { table: "stock", run });
    expect(await incidentOn("shop.stock")).toBeUndefined();
    expect(await get(`/incidents/${asserted.id}`)).toMatchObject({
      pipeline: name,
      acknowledgedBy: onCall.name,
    });
  });
});
