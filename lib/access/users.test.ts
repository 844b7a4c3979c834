import { beforeEach, expect, test } from "vitest";
import type { UserChange, UserView } from "@/lib/model/access/users";
import type { Page } from "@/lib/model/common/paging";
import { createPerson, trySignIn } from "@/lib/testing/people";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
beforeEach(() => sql(tidegate.databaseUrl, "TRUNCATE users CASCADE"));

const change = ({ id }: UserView, body: UserChange) => tidegate.api.call("PATCH", `/users/${id}`, body);
const invite = (email: string) =>
  tidegate.api.call("POST", "/users", { name: "Viewer", email, role: "viewer" });

test("a new role holds at once in an open session, and is logged", async () => {
  const person = await createPerson(tidegate.url, "viewer");
  expect((await person.api.call("GET", "/users")).status).toBe(403);
  await change(person, { role: "admin" });
  expect((await person.api.call("GET", "/users")).status).toBe(200);
  expect(
    await sql(
      tidegate.databaseUrl,
      "SELECT action, actor_id, details FROM actions WHERE subject_id = $1 ORDER BY id",
      [person.id],
    ),
  ).toMatchObject([
    { action: "user.invite", actor_id: "admin-token" },
    { action: "user.set_password", actor_id: person.id },
    { action: "user.sign_in", actor_id: person.id },
    { action: "user.change_role", details: { from: "viewer", to: "admin" } },
  ]);
});

test("deactivation ends sessions and bars sign-in; reactivation brings no session back", async () => {
  const person = await createPerson(tidegate.url, "approver");
  expect((await change(person, { active: false })).body).toMatchObject({ state: "deactivated" });
  expect((await person.api.call("GET", "/me")).status).toBe(401);
  expect((await trySignIn(tidegate.url, person)).status).toBe(401);

  await change(person, { active: true });
  expect((await person.api.call("GET", "/me")).status).toBe(401);
  expect((await trySignIn(tidegate.url, person)).status).toBe(200);
});

test("the last admin is neither demoted nor deactivated, even with another one invited", async () => {
  const admin = await createPerson(tidegate.url, "admin");
  await tidegate.api.post("/users", { name: "Invited", email: "invited@example.com", role: "admin" });
  expect((await change(admin, { role: "approver" })).body.error.code).toBe("last_admin");
  expect((await change(admin, { active: false })).body.error.code).toBe("last_admin");
  expect(await admin.api.get("/me")).toMatchObject({ role: "admin" });
});

test("deactivating every admin at once leaves one", async () => {
  const admins = await Promise.all([1, 2, 3].map(() => createPerson(tidegate.url, "admin")));
  const replies = await Promise.all(admins.map((admin) => change(admin, { active: false })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 409]);
  expect(await sql(tidegate.databaseUrl, "SELECT 1 FROM users WHERE deactivated_at IS NULL")).toHaveLength(1);
});

test("an address belongs to one user, in any letter case", async () => {
  expect((await invite("viewer@example.com")).status).toBe(201);
  expect((await invite("Viewer@Example.com")).body.error.code).toBe("email_taken");
});

test("users are listed by address, a page at a time", async () => {
  for (const letter of "cab") await invite(`${letter}@example.com`);
  const first = await tidegate.api.get<Page<UserView>>("/users?limit=2");
  const second = await tidegate.api.get<Page<UserView>>(`/users?limit=2&cursor=${first.next}`);
  expect([...first.items, ...second.items].map(({ email }) => email[0])).toEqual(["a", "b", "c"]);
  expect(second.next).toBeNull();
});
