import { beforeAll, expect, test } from "vitest";
import type { ActionView } from "@/lib/model/access/users";
import type { PublishView } from "@/lib/model/publishes/publish";
import { db } from "@/lib/platform/db/client";
import type { TestApi } from "@/lib/testing/api";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { createPerson, createPersonalToken, createPipelineToken, type Person } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";
import type { PublishRecord } from "../read/whole-record";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
let first: Person;
let second: Person;
let admin: Person;
beforeAll(async () => {
  first = await createPerson(tidegate.url, "approver", "First approver");
  second = await createPerson(tidegate.url, "approver", "Second approver");
  admin = await createPerson(tidegate.url, "admin");
});

async function approve({ api }: { api: TestApi }, { id, evidence }: PublishView) {
  type Body = PublishView & { error: { code: string } };
  const { status, body } = await api.call<Body>("POST", `/publishes/${id}/approve`, { evidence });
  return status === 200 ? body.state : body.error.code;
}

const isLive = async ({ target }: { target: string }) =>
  (await gate.warehouse.gate.sql(`SELECT to_regclass('${target}.orders') IS NOT NULL AS live`))[0].live;

test("two named people must approve, whichever tokens are used, and the record tells it all", async () => {
  const pipeline = await gate.pipeline({
    approvers: { users: [first.email.toUpperCase(), second.email], count: 2 },
  });
  const publish = await pipeline.load(orders(1));
  const laptop = await createPersonalToken(tidegate.url, first);

  expect(await approve(tidegate, publish)).toBe("not_an_approver");
  expect(await approve(admin, publish)).toBe("not_an_approver");
  expect(await approve(await createPipelineToken(tidegate.url, [pipeline.name]), publish)).toBe("forbidden");
  expect(await approve(await createPersonalToken(tidegate.url, second, { role: "viewer" }), publish)).toBe(
    "forbidden",
  );
  expect(await approve(laptop, publish)).toBe("pending");
  expect(await Promise.all([first, laptop, first].map((caller) => approve(caller, publish)))).toEqual(
    Array(3).fill("pending"),
  );
  expect((await pipeline.settled(publish)).approvers).toMatchObject({
    approvedBy: [{ name: "First approver" }],
    remaining: 1,
    candidates: [{ name: "Second approver" }],
  });
  expect(await isLive(pipeline)).toBe(false);

  await approve(second, publish);
  expect((await pipeline.settled(publish)).state).toBe("published");
  expect(await pipeline.ids()).toEqual([1]);
  expect(await approve(first, publish)).toBe("published");

  const record = await first.api.get<PublishRecord>(`/publishes/${publish.id}/record`);
  const { evidence } = publish;
  expect(record.actions.filter(({ action }) => /^publish\.(add_)?approv/.test(action))).toMatchObject([
    { actorId: first.id, token: "Laptop", details: { evidence } },
    { actorId: second.id, token: null, details: { evidence } },
  ]);
  expect(record).toMatchObject({
    definition: { approvers: { count: 2 } },
    audits: [
      {
        kind: "verified",
        standing: true,
        results: publish.results.map(({ name, status }) => ({ name, status })),
      },
    ],
    operations: [{ kind: "publish", state: "applied" }],
  });
});

test("whoever opened or submitted it may not approve, even by way of their token", async () => {
  const pipeline = await gate.pipeline({ approvers: { excludeSubmitter: true } });
  const opener = await createPerson(tidegate.url, "admin");
  const opened = await opener.api.post<PublishView>(`/pipelines/${pipeline.name}/publishes`, { key: "1" });
  await pipeline.write(opened, orders(1));
  await (await createPersonalToken(tidegate.url, admin)).api.post(`/publishes/${opened.id}/submit`);
  const publish = await pipeline.settled(opened);

  expect([await approve(opener, publish), await approve(admin, publish)]).toEqual(
    Array(2).fill("not_an_approver"),
  );
  expect(await isLive(pipeline)).toBe(false);
  await Promise.all([approve(first, publish), approve(second, publish)]);
  await pipeline.settled(publish);
  expect(await pipeline.ids()).toEqual([1]);
});

test("an approval stops counting with other evidence, and once its giver is out of the group", async () => {
  const join = (groups: string[], ...people: Person[]) =>
    db().user.updateMany({ where: { id: { in: people.map(({ id }) => id) } }, data: { groups } });
  await join(["finance"], first, second, admin);
  const pipeline = await gate.pipeline({ approvers: { groups: ["finance"], count: 2 } });
  const earlier = await pipeline.load(orders(1));
  await approve(first, earlier);
  await pipeline.define({ owner: "finance" });
  const publish = await pipeline.settled(earlier);

  expect(await approve(second, earlier)).toBe("evidence_changed");
  expect(await approve(second, publish)).toBe("pending");
  await join([], second);
  expect(await approve(first, publish)).toBe("pending");
  expect(await isLive(pipeline)).toBe(false);
  await approve(admin, publish);
  await pipeline.settled(publish);
  expect(await pipeline.ids()).toEqual([1]);
});

test("loosening the policy is an admin's act, and releases neither a waiting nor a blocked publish", async () => {
  const pipeline = await gate.pipeline({ approvers: { count: 2 } });
  const [waiting, blocked] = await Promise.all([
    pipeline.load(orders(1)),
    pipeline.load(orders(987654, 987654)),
  ]);
  await approve(first, waiting);
  const tables = [{ name: "orders", checks: [{ type: "not_null" as const, column: "id" }] }];
  const loose = { approval: "auto" as const, approvers: undefined, tables };

  const attempt = await first.api.call("PUT", `/pipelines/${pipeline.name}`, {
    name: pipeline.name,
    ...loose,
  });
  expect(attempt.status).toBe(403);
  await pipeline.define(loose);
  const audited = await pipeline.settled(waiting);
  expect(audited).toMatchObject({
    state: "pending",
    revision: 2,
    results: expect.not.arrayContaining([expect.objectContaining({ type: "unique" })]),
  });
  expect(await approve(second, waiting)).toBe("evidence_changed");
  expect(await pipeline.settled(blocked)).toMatchObject({ state: "blocked", revision: 1 });
  expect(await approve(second, blocked)).toBe("wrong_state");
  expect(await isLive(pipeline)).toBe(false);

  const { items } = await tidegate.api.get<{ items: ActionView[] }>(
    `/actions?action=pipeline.save&pipeline=${pipeline.name}`,
  );
  expect(items[0].details).toMatchObject({ from: { approvers: { count: 2 } }, to: { approval: "auto" } });
  expect(JSON.stringify(blocked)).toContain("987654");
  expect(JSON.stringify(await first.api.get(`/publishes/${blocked.id}/record`))).not.toContain("987654");
});

test("a rule that was tightened while a publish was on its way holds if the publish comes back", async () => {
  const pipeline = await gate.pipeline();
  const publish = await pipeline.load(orders(1));
  await db().publish.update({ where: { id: publish.id }, data: { state: "publishing" } });
  await pipeline.define({ approvers: { count: 2 } });
  await db().publish.update({ where: { id: publish.id }, data: { state: "pending" } });

  expect(await approve(first, publish)).toBe("evidence_changed");
  expect(await approve(first, await pipeline.settled(publish))).toBe("pending");
  expect(await isLive(pipeline)).toBe(false);
});

test.each([
  [{ approval: "auto", approvers: { count: 2 } }, /approvers: needs `approval: manual`/],
  [{ approvers: { users: ["a@example.com", "A@example.com"], count: 2 } }, /approvers.count: is more than/],
  [{ approvers: { users: ["finance"] } }, /approvers.users\[0\]: must be a user's e-mail/],
])("a rule that could not hold is refused: %j", async (policy, message) => {
  const { body } = await tidegate.api.call("PUT", "/pipelines/odd", { name: "odd", ...policy });
  expect(body.error.message).toMatch(message);
});
