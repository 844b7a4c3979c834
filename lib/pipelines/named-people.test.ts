import { beforeAll, expect, test, vi } from "vitest";
import type { DraftPreview } from "@/lib/model/pipelines/editing";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { PlanView } from "@/lib/model/publishes/rollback-plans";
import type { TestApi } from "@/lib/testing/api";
import { orders, type TestPipeline, withWarehouse } from "@/lib/testing/gate";
import { createPerson, type Person } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
let first: Person;
let second: Person;
let outsider: Person;
beforeAll(async () => {
  first = await createPerson(tidegate.url, "approver", "First approver");
  second = await createPerson(tidegate.url, "approver", "Second approver");
  outsider = await createPerson(tidegate.url, "approver", "Other approver");
});

const reason = "It is needed.";
const ofTwo = () => ({ approvers: { users: [first.email, second.email], count: 2 } });
const approve = ({ api }: Person, { id, evidence }: PublishView) =>
  api.post(`/publishes/${id}/approve`, { evidence });

async function publishByTwo(pipeline: TestPipeline, sql: string) {
  const publish = await pipeline.load(sql);
  for (const person of [first, second]) await approve(person, publish);
  return pipeline.settled(publish);
}

async function expectRefused(method: string, path: string, body: object) {
  for (const { api } of [outsider, tidegate]) {
    const reply = await api.call(method, path, body);
    expect([reply.status, reply.body.error?.code]).toEqual([403, "not_an_approver"]);
  }
}

test("only the people whom the rule names can waive", async () => {
  const pipeline = await gate.pipeline(ofTwo());
  const blocked = await pipeline.load(orders(1, 1));
  const waiver = {
    check: blocked.results.find(({ blocks }) => blocks).name,
    reason,
    expiresAt: "2099-01-01T00:00:00Z",
  };
  await expectRefused("POST", `/publishes/${blocked.id}/waivers`, waiver);
  expect(await first.api.post(`/publishes/${blocked.id}/waivers`, waiver)).toMatchObject({
    state: "pending",
  });
});

test("only they can skip a batch, or move a watermark", async () => {
  const pipeline = await gate.pipeline({ ...ofTwo(), watermarks: { last: "number" } });
  const opened = await pipeline.open();
  await pipeline.write(opened, orders(1));
  await pipeline.act(opened, "submit", { watermarks: { last: 5 } });
  const path = `/pipelines/${pipeline.name}/watermarks`;
  await expectRefused("POST", `/publishes/${opened.id}/skip`, { reason });
  await expectRefused("PATCH", path, { values: { last: 9 }, reason });
  expect(await tidegate.api.get(path)).toMatchObject({ values: { last: null } });

  await first.api.post(`/publishes/${opened.id}/skip`, { reason });
  expect((await second.api.call("PATCH", path, { values: { last: 9 }, reason })).status).toBe(200);
});

test("only they can accept a bypass", async () => {
  const { name } = await gate.pipeline(ofTwo());
  await expectRefused("POST", `/pipelines/${name}/bypasses/accept`, { ids: ["any"], reason });
});

test("only they can roll back, directly or by a plan, and one of them is enough", async () => {
  const pipeline = await gate.pipeline(ofTwo());
  await publishByTwo(pipeline, orders(1));
  const earlier = await publishByTwo(pipeline, orders(2));
  const later = await publishByTwo(pipeline, orders(3));
  await expectRefused("POST", `/publishes/${later.id}/rollback`, { reason });
  expect(await pipeline.ids()).toEqual([3]);
  await first.api.post(`/publishes/${later.id}/rollback`, { reason });
  await pipeline.settled(later);

  const { digest } = await outsider.api.get<PlanView>(`/publishes/${earlier.id}/rollback-plan`);
  const request = { publish: earlier.id, digest, reason };
  await expectRefused("POST", "/rollback-plans", request);
  expect(await pipeline.ids()).toEqual([2]);
  await second.api.post("/rollback-plans", request);
  await vi.waitFor(async () => expect(await pipeline.ids()).toEqual([1]), { timeout: 30_000 });
});

test("a rule that names nobody leaves them to any approver, and a screen can ask which do not", async () => {
  const [open, closed] = [await gate.pipeline({ approvers: { count: 2 } }), await gate.pipeline(ofTwo())];
  const publish = await publishByTwo(open, orders(1));
  await outsider.api.post(`/publishes/${publish.id}/rollback`, { reason });
  await open.settled(publish);
  expect(await open.ids()).toEqual([]);

  const restricted = async ({ api }: Person) =>
    (await api.get("/me/restrictions")).items.map(({ pipeline }) => pipeline);
  expect(await restricted(outsider)).toContain(closed.name);
  expect(await restricted(outsider)).not.toContain(open.name);
  expect(await restricted(first)).toEqual([]);
});

test("what waits for a person is what they may approve, and have not", async () => {
  const admin = await createPerson(tidegate.url, "admin");
  const [ruled, free] = [await gate.pipeline(ofTwo()), await gate.pipeline()];
  const guarded = await gate.pipeline({ approvers: { excludeSubmitter: true } });
  const own = await guarded.open("own");
  await guarded.write(own, orders(1));
  await guarded.settled(await admin.api.post(`/publishes/${own.id}/submit`));
  await approve(first, await ruled.load(orders(1), "ruled"));
  await free.load(orders(1), "free");

  async function keysFor({ api }: { api: TestApi }) {
    const { items } = await api.get("/publishes?waitingFor=me&order=oldest");
    expect((await api.get("/publishes/counts?waitingFor=me")).pending).toBe(items.length);
    return items.map(({ key }) => key).filter((key) => ["own", "ruled", "free"].includes(key));
  }
  expect(await keysFor(outsider)).toEqual(["own", "free"]);
  expect(await keysFor(first)).toEqual(["own", "free"]);
  expect(await keysFor(second)).toEqual(["own", "ruled", "free"]);
  expect(await keysFor(admin)).toEqual(["free"]);
  expect(await keysFor(await createPerson(tidegate.url, "viewer"))).toEqual([]);
});

test("a rule that nobody can meet warns before it is saved, when it is, and from then on", async () => {
  const viewer = await createPerson(tidegate.url, "viewer");
  const warning = [expect.stringContaining("nobody can meet")];
  for (const approvers of [
    { count: 10 },
    { groups: ["empty"] },
    { users: [viewer.email, first.email], count: 2 },
  ]) {
    const definition = { name: "unmet", approvers };
    const saved = await tidegate.api.put<PipelineView>("/pipelines/unmet", definition);
    expect(saved.warnings).toEqual(warning);
    const draft = { yaml: JSON.stringify(definition), pipeline: "unmet" };
    expect((await tidegate.api.post<DraftPreview>("/definitions/preview", draft)).change.warnings).toEqual(
      warning,
    );
  }
  await tidegate.api.call("PATCH", `/users/${viewer.id}`, { role: "approver" });
  expect((await tidegate.api.get<PipelineView>("/pipelines/unmet")).warnings).toEqual([]);
});
