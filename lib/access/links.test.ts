import { beforeEach, expect, test, vi } from "vitest";
import type { InvitationView } from "@/lib/model/access/users";
import { testApi } from "@/lib/testing/api";
import { codeOf, createPerson, PASSWORD, trySignIn } from "@/lib/testing/people";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { issueFirstAdminLink } from "./links";

vi.stubEnv("TIDEGATE_PUBLIC_URL", "https://gate.example/");
const tidegate = withTidegate();
beforeEach(() => sql(tidegate.databaseUrl, "TRUNCATE users, one_time_links CASCADE"));

const anonymous = () => testApi(tidegate.url, {});
const redeem = (link: string | undefined, fields = {}) =>
  anonymous().call("POST", "/setup", { code: codeOf(String(link)), password: PASSWORD, ...fields });
const invite = (role = "viewer", api = tidegate.api) =>
  api.post<InvitationView>("/users", { name: "Invited", email: "invited@example.com", role });
const ADMIN = { name: "Admin", email: "admin@example.com" };

test("the first link makes an admin, who signs in at the public address with a Secure cookie", async () => {
  const link = await issueFirstAdminLink();
  expect(link).toMatch(/^https:\/\/gate\.example\/setup#\w{48}$/);
  expect(await anonymous().get("/setup")).toEqual({ hasAdmin: false, singleSignOn: null });
  expect((await redeem(link, ADMIN)).body).toMatchObject({ ...ADMIN, role: "admin", state: "active" });
  expect(await anonymous().get("/setup")).toEqual({ hasAdmin: true, singleSignOn: null });
  expect(await issueFirstAdminLink()).toBeUndefined();

  const reply = await trySignIn(
    tidegate.url,
    { email: ADMIN.email, password: PASSWORD },
    { origin: "https://gate.example" },
  );
  const cookie = String(reply.headers.get("set-cookie"));
  expect(cookie).toContain("; Secure");
  expect(await testApi(tidegate.url, { cookie: cookie.replace(/;.*/, "") }).get("/me")).toMatchObject(ADMIN);
});

test("racing uses of the links from two starts make one admin", async () => {
  const links = [await issueFirstAdminLink(), await issueFirstAdminLink()];
  const replies = await Promise.all(
    [...links, ...links].map((link, index) =>
      redeem(link, { name: "Admin", email: `admin${index}@example.com` }),
    ),
  );
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 404, 404, 404]);
  expect(await sql(tidegate.databaseUrl, "SELECT role FROM users")).toEqual([{ role: "admin" }]);
});

test("the first link is printed until an admin can sign in, and dies then", async () => {
  const invitation = await invite("admin");
  const link = await issueFirstAdminLink();
  expect(link).toBeDefined();
  await redeem(invitation.link);
  expect((await redeem(link, ADMIN)).status).toBe(404);
});

test("a refused form does not spend the link", async () => {
  const link = await issueFirstAdminLink();
  expect((await redeem(link, { ...ADMIN, password: "short" })).body.error.message).toMatch(/password: .* 12/);
  expect((await redeem(link)).body.error.message).toMatch(/needs a `name` and an `email`/);
  expect((await redeem(link, ADMIN)).status).toBe(200);
});

test("an invitation works once, and only for its own address and role", async () => {
  const { link, user } = await invite();
  expect(await anonymous().post("/setup/inspect", { code: codeOf(link) })).toEqual({
    purpose: "invitation",
    email: user.email,
  });
  expect((await redeem(link, { role: "admin" })).status).toBe(400);
  expect((await redeem(link, ADMIN)).body).toEqual({ ...user, state: "active" });
  expect((await redeem(link)).status).toBe(404);
});

test("a link dies when it is replaced or expires", async () => {
  const first = await invite();
  const second = await tidegate.api.post<InvitationView>(`/users/${first.user.id}/link`);
  expect((await redeem(first.link)).status).toBe(404);
  await sql(tidegate.databaseUrl, "UPDATE one_time_links SET expires_at = now() - interval '1s'");
  expect((await redeem(second.link)).status).toBe(404);
});

test("a link dies when its user is deactivated", async () => {
  const { link, user } = await invite();
  await tidegate.api.call("PATCH", `/users/${user.id}`, { active: false });
  expect((await redeem(link)).status).toBe(404);
  expect((await tidegate.api.call("POST", `/users/${user.id}/link`)).status).toBe(409);
});

test("a link dies when the admin who made it loses that role", async () => {
  const [leaver] = await Promise.all([
    createPerson(tidegate.url, "admin"),
    createPerson(tidegate.url, "admin"),
  ]);
  const { link } = await invite("admin", leaver.api);
  await tidegate.api.call("PATCH", `/users/${leaver.id}`, { role: "viewer" });
  expect((await redeem(link)).status).toBe(404);
});

test("neither a link nor a password is stored as it is", async () => {
  await createPerson(tidegate.url, "viewer");
  const { link } = await invite();
  const stored = JSON.stringify(
    await sql(
      tidegate.databaseUrl,
      "SELECT l::text FROM one_time_links l UNION SELECT a::text FROM accounts a UNION SELECT x::text FROM actions x",
    ),
  );
  expect(stored).toContain("credential");
  expect(stored).not.toContain(codeOf(link));
  expect(stored).not.toContain(PASSWORD);
});
