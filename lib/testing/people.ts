import type { Role } from "@/lib/model/access/actor";
import type {
  CreatedToken,
  Credentials,
  InvitationView,
  NewPersonalToken,
  UserView,
} from "@/lib/model/access/users";
import { newId } from "@/lib/platform/ids";
import { type TestApi, testApi } from "./api";

export const PASSWORD = "a password for tests only";

export type Person = UserView & {
  password: string;
  /** `name=value`, as in a Cookie header. */
  cookie: string;
  api: TestApi;
};

export const codeOf = (link: string): string => new URL(link).hash.slice(1);

export function trySignIn(url: string, credentials: Credentials, headers?: HeadersInit): Promise<Response> {
  return fetch(`${url}/api/auth/sign-in/email`, {
    method: "POST",
    headers,
    body: JSON.stringify(credentials),
  });
}

/** Gives the session cookie as `name=value`. */
export async function signIn(url: string, credentials: Credentials): Promise<string> {
  const response = await trySignIn(url, credentials);
  const cookie = response.headers.get("set-cookie")?.split(";")[0];
  if (!cookie) throw new Error(`Sign-in failed: ${response.status} ${await response.text()}`);
  return cookie;
}

/** Invites a user with the admin token, accepts the invitation and signs in, all over HTTP. */
export async function createPerson(url: string, role: Role, name = `Test ${role}`): Promise<Person> {
  const email = `${role}-${newId()}@example.com`;
  const { link } = await testApi(url).post<InvitationView>("/users", { name, email, role });
  const user = await testApi(url, {}).post<UserView>("/setup", { code: codeOf(link), password: PASSWORD });
  const cookie = await signIn(url, { email, password: PASSWORD });
  return { ...user, password: PASSWORD, cookie, api: testApi(url, { cookie }) };
}

export async function createPipelineToken(
  url: string,
  pipelines: string[],
  name = "Test token",
): Promise<CreatedToken & { api: TestApi }> {
  const created = await testApi(url).post<CreatedToken>("/tokens", { name, pipelines });
  return { ...created, api: testApi(url, { authorization: `Bearer ${created.token}` }) };
}

export async function createPersonalToken(
  url: string,
  person: { api: TestApi },
  wanted: Partial<NewPersonalToken> = {},
): Promise<CreatedToken & { api: TestApi }> {
  const created = await person.api.post<CreatedToken>("/me/tokens", { name: "Laptop", ...wanted });
  return { ...created, api: testApi(url, { authorization: `Bearer ${created.token}` }) };
}
