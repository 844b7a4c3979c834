import { expect, test, vi } from "vitest";
import type { TokenView } from "@/lib/model/access/users";
import type { Page } from "@/lib/model/common/paging";
import { createPerson, createPersonalToken, createPipelineToken } from "@/lib/testing/people";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { authenticateBearer } from "./authenticate";

const tidegate = withTidegate();
const newest = async () => (await tidegate.api.get<Page<TokenView>>("/tokens?limit=1")).items[0];

test("a token is shown once, and neither listed nor stored", async () => {
  const { token, id, api } = await createPipelineToken(tidegate.url, ["billing", "billing"], "Nightly");
  expect(await api.get("/me")).toMatchObject({
    id,
    kind: "pipeline_token",
    name: "Nightly",
    role: null,
    pipelines: ["billing"],
  });
  const stored = await sql(
    tidegate.databaseUrl,
    "SELECT t::text FROM pipeline_tokens t UNION SELECT a::text FROM actions a",
  );
  expect(stored).toHaveLength(2);
  expect(JSON.stringify([stored, await newest()])).not.toContain(token);
});

test("last use is written on first use, and then once a minute", async () => {
  const { api } = await createPipelineToken(tidegate.url, []);
  const lastUse = async () => (await newest())?.lastUsedAt;
  expect(await lastUse()).toBeNull();
  await api.get("/me");
  const first = await lastUse();
  await api.get("/me");
  expect(await lastUse()).toBe(first);

  await sql(
    tidegate.databaseUrl,
    "UPDATE pipeline_tokens SET last_used_at = last_used_at - interval '2 min'",
  );
  await api.get("/me");
  expect(Date.parse(String(await lastUse()))).toBeGreaterThan(Date.parse(String(first)));
});

test("a revoked token is refused by routes at once, and by ingest when its cache ends", async () => {
  const { token, id, api } = await createPipelineToken(tidegate.url, []);
  await authenticateBearer(`Bearer ${token}`);
  const revoke = () => tidegate.api.call("DELETE", `/tokens/${id}`);
  expect([(await revoke()).body, (await revoke()).body]).toMatchObject([
    { state: "revoked" },
    { state: "revoked" },
  ]);

  expect((await api.call("GET", "/me")).body.error.message).toMatch(/is revoked/);
  await vi.waitFor(() => expect(authenticateBearer(`Bearer ${token}`)).rejects.toThrow(/is revoked/), 10_000);
  expect(
    await sql(tidegate.databaseUrl, "SELECT action FROM actions WHERE subject_id = $1 ORDER BY id", [id]),
  ).toEqual([{ action: "token.create" }, { action: "token.revoke" }]);
});

test("an expired token is refused, and none is made already expired", async () => {
  const { id, api } = await createPipelineToken(tidegate.url, []);
  await sql(
    tidegate.databaseUrl,
    "UPDATE pipeline_tokens SET expires_at = now() - interval '1s' WHERE id = $1",
    [id],
  );
  expect((await api.call("GET", "/me")).body.error.message).toMatch(/is expired/);
  const late = await tidegate.api.call("POST", "/tokens", {
    name: "Late",
    pipelines: [],
    expiresAt: "2001-01-01T00:00:00+02:00",
  });
  expect(late.body.error.message).toMatch(/in the past/);
});

test("a burst of events costs one lookup", async () => {
  const { token, id } = await createPipelineToken(tidegate.url, []);
  const actors = await Promise.all(Array.from({ length: 200 }, () => authenticateBearer(`Bearer ${token}`)));
  // Each lookup makes an object of its own.
  expect([...new Set(actors)]).toMatchObject([{ id }]);
});

test("a personal token acts as its user, with no more than their role, until they are deactivated", async () => {
  const person = await createPerson(tidegate.url, "approver");
  const change = (body: object) => tidegate.api.call("PATCH", `/users/${person.id}`, body);
  const { api, expiresAt } = await createPersonalToken(tidegate.url, person);
  expect(expiresAt).not.toBeNull();
  await createPerson(tidegate.url, "admin");
  await change({ role: "admin" });
  expect(await api.get("/me")).toMatchObject({ id: person.id, name: person.name, role: "approver" });
  await change({ role: "viewer" });
  expect(await api.get("/me")).toMatchObject({ role: "viewer" });

  const create = async (wanted: object) =>
    (await person.api.call("POST", "/me/tokens", { name: "More", ...wanted })).status;
  expect([await create({ role: "approver" }), await create({ expiresAt: "2999-01-01T00:00:00Z" })]).toEqual([
    403, 400,
  ]);
  await change({ active: false });
  await change({ active: true });
  expect((await api.call("GET", "/me")).body.error.message).toMatch(/is revoked/);
});

test("people see and revoke only their own tokens, and an admin anyone's", async () => {
  const [owner, other] = [
    await createPerson(tidegate.url, "viewer"),
    await createPerson(tidegate.url, "viewer"),
  ];
  const [one, another] = [
    await createPersonalToken(tidegate.url, owner),
    await createPersonalToken(tidegate.url, owner),
  ];
  expect(await other.api.get("/me/tokens")).toMatchObject({ items: [] });
  expect((await other.api.call("DELETE", `/me/tokens/${one.id}`)).status).toBe(404);
  await one.api.get("/me");

  await owner.api.call("DELETE", `/me/tokens/${one.id}`);
  await tidegate.api.call("DELETE", `/tokens/${another.id}`);
  expect(await owner.api.get("/me/tokens")).toMatchObject({
    items: [{ state: "revoked" }, { state: "revoked", lastUsedAt: expect.any(String) }],
  });
});

test("a deleted pipeline's token has no right to a later pipeline of that name", async () => {
  await tidegate.api.put("/pipelines/reused", { name: "reused" });
  const { api } = await createPipelineToken(tidegate.url, ["reused", "kept"]);
  await tidegate.api.call("DELETE", "/pipelines/reused");
  await tidegate.api.put("/pipelines/reused", { name: "reused" });
  expect((await api.call("GET", "/pipelines/reused")).status).toBe(403);
  expect(await api.get("/me")).toMatchObject({ pipelines: ["kept"] });
});
