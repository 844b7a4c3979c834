import { expect, test } from "vitest";
import { testApi } from "@/lib/testing/api";
import { codeOf, createPerson, PASSWORD, signIn, trySignIn } from "@/lib/testing/people";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { MAX_SIGN_IN_ATTEMPTS } from "./throttle";

const tidegate = withTidegate();

test("a signed-in person is known by name and role, until they sign out", async () => {
  const { api, cookie, id, email } = await createPerson(tidegate.url, "approver");
  expect(await api.get("/me")).toMatchObject({
    id,
    email,
    kind: "user",
    name: "Test approver",
    role: "approver",
  });
  const reply = await fetch(`${tidegate.url}/api/auth/sign-out`, { method: "POST", headers: { cookie } });
  expect(reply.headers.get("set-cookie")).toContain("Max-Age=0");
  expect((await api.call("GET", "/me")).status).toBe(401);
});

test("sign-in ignores the address's letter case, and keeps the session from scripts", async () => {
  const { email } = await createPerson(tidegate.url, "viewer");
  const reply = await trySignIn(tidegate.url, { email: ` ${email.toUpperCase()} `, password: PASSWORD });
  expect(reply.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  expect(await reply.json()).toEqual({});
});

test("a wrong password and an unknown address get the same refusal", async () => {
  const { email } = await createPerson(tidegate.url, "viewer");
  const wrong = await trySignIn(tidegate.url, { email, password: "wrong" });
  const unknown = await trySignIn(tidegate.url, { email: "nobody@example.com", password: PASSWORD });
  expect([wrong.status, unknown.status]).toEqual([401, 401]);
  expect(await wrong.json()).toEqual(await unknown.json());
});

test("an expired session and an unsigned cookie are refused", async () => {
  const { api, id, cookie } = await createPerson(tidegate.url, "viewer");
  const unsigned = testApi(tidegate.url, { cookie: cookie.slice(0, cookie.lastIndexOf(".")) });
  expect((await unsigned.call("GET", "/me")).status).toBe(401);
  await sql(
    tidegate.databaseUrl,
    "UPDATE sessions SET expires_at = now() - interval '1s' WHERE user_id = $1",
    [id],
  );
  expect((await api.call("GET", "/me")).status).toBe(401);
});

test("a proxy's Basic header does not hide the sign-in, but a bad bearer token does", async () => {
  const { cookie } = await createPerson(tidegate.url, "viewer");
  const status = async (authorization: string) =>
    (await testApi(tidegate.url, { cookie, authorization }).call("GET", "/me")).status;
  expect([await status("Basic YTpi"), await status("Bearer wrong")]).toEqual([200, 401]);
});

test("simultaneous failed sign-ins stop at the limit, until the window ends", async () => {
  const { email } = await createPerson(tidegate.url, "viewer");
  const attempt = (password: string) => trySignIn(tidegate.url, { email, password });
  const replies = await Promise.all(Array.from({ length: MAX_SIGN_IN_ATTEMPTS + 3 }, () => attempt("wrong")));
  expect(replies.filter(({ status }) => status === 401)).toHaveLength(MAX_SIGN_IN_ATTEMPTS);

  const refused = await attempt(PASSWORD);
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  await sql(tidegate.databaseUrl, "UPDATE sign_in_throttles SET resets_at = now() - interval '1s'");
  expect((await attempt(PASSWORD)).status).toBe(200);
});

test("a password link lifts the limit, replaces the password and ends other sessions", async () => {
  const { id, email, api } = await createPerson(tidegate.url, "viewer");
  await trySignIn(tidegate.url, { email, password: "wrong" });
  await sql(tidegate.databaseUrl, "UPDATE sign_in_throttles SET attempts = 99");
  const { link } = await tidegate.api.post<{ link: string }>(`/users/${id}/link`);
  await testApi(tidegate.url, {}).post("/setup", { code: codeOf(link), password: "another long password" });

  expect((await api.call("GET", "/me")).status).toBe(401);
  expect((await trySignIn(tidegate.url, { email, password: PASSWORD })).status).toBe(401);
  expect(await signIn(tidegate.url, { email, password: "another long password" })).toContain("session_token");
});

test("a page of another origin can neither change anything with the cookie nor sign in", async () => {
  const { cookie, email } = await createPerson(tidegate.url, "admin");
  const create = (origin: string) =>
    testApi(tidegate.url, { cookie, origin }).call("POST", "/tokens", { name: origin, pipelines: [] });
  expect((await create("https://other.example")).body.error.code).toBe("cross_origin");
  expect((await create(tidegate.url)).status).toBe(201);
  expect(await sql(tidegate.databaseUrl, "SELECT name FROM pipeline_tokens")).toEqual([
    { name: tidegate.url },
  ]);
  const reply = await trySignIn(
    tidegate.url,
    { email, password: PASSWORD },
    { origin: "https://other.example" },
  );
  expect(reply.status).toBe(403);
});

test.each(["sign-up/email", "update-user", "request-password-reset"])(
  "there is no /api/auth/%s",
  async (path) => {
    expect((await fetch(`${tidegate.url}/api/auth/${path}`, { method: "POST" })).status).toBe(404);
  },
);
