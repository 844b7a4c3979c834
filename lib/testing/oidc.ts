import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

const CLIENT = { client_id: "tidegate", client_secret: "a client secret for tests only" };
const HOUR = 3600;

// The package's own page loads a font from the internet.
const LOGIN_PAGE = `<!doctype html><title>Test provider</title><form><label>Login <input name="login"></label><button>Log in</button></form>`;

export type TestProvider = {
  /** Settings that point a Tidegate at it. The groups `staff`, `leads` and `platform` give the three roles. */
  env: Record<string, string>;
  /** Claims by login, which is also the subject. They are read at each sign-in. */
  people: Record<string, Record<string, unknown>>;
  stop(): Promise<void>;
};

/** A real OIDC provider on loopback, which lets anyone in `people` log in by name. */
export async function startProvider(tidegateUrl: string): Promise<TestProvider> {
  const people: TestProvider["people"] = {};
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${tidegateUrl}/api/auth/callback/oidc`] }],
    claims: { email: ["email", "email_verified"], profile: ["name", "groups", "hasgroups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...people[sub], sub }) }),
    features: { devInteractions: { enabled: false } },
    jwks: {
      keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })],
    },
    cookies: { keys: ["a cookie key for tests only"] },
    ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
  });

  async function logIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const accountId = new URL(request.url ?? "", issuer).searchParams.get("login");
    if (accountId === null)
      return void response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
    if (!people[accountId])
      return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const serve = provider.callback();
  server.on(
    "request",
    (request, response) => void (request.url?.startsWith("/interaction/") ? logIn : serve)(request, response),
  );
  return {
    people,
    env: {
      TIDEGATE_OIDC_ISSUER: issuer,
      TIDEGATE_OIDC_CLIENT_ID: CLIENT.client_id,
      TIDEGATE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      TIDEGATE_OIDC_NAME: "Test provider",
      TIDEGATE_OIDC_VIEWER_GROUPS: "staff",
      TIDEGATE_OIDC_APPROVER_GROUPS: "leads, on-call",
      TIDEGATE_OIDC_ADMIN_GROUPS: "platform",
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
