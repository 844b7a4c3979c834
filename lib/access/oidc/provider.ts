import { z } from "zod";
import { messageOf, unavailable } from "@/lib/model/common/errors";
import { storable } from "@/lib/model/common/text";
import { readBody } from "@/lib/platform/http/body";
import { MEGABYTE } from "@/lib/platform/http/replies";
import { log } from "@/lib/platform/log";
import type { OidcSettings } from "./settings";

const TIMEOUT_MS = 10_000;

const Discovery = z.object({
  issuer: z.string(),
  userinfo_endpoint: z.string().optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(["client_secret_basic"]),
});
export type Discovery = z.infer<typeof Discovery>;

const Claims = z.looseObject({ sub: z.string().min(1) });
type Claims = z.infer<typeof Claims>;

/** A person, as the provider describes them. */
export type Identity = {
  /** With its issuer, since another provider may give the same subject to someone else. */
  accountId: string;
  email: unknown;
  /** Undefined where the provider does not say. */
  emailVerified: boolean | undefined;
  name: string | undefined;
  /** Null where the provider says that it has left them out, which is not to say that there are none. */
  groups: string[] | null;
};

async function fetchJson(url: string, headers?: HeadersInit): Promise<unknown> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return JSON.parse(new TextDecoder().decode(await readBody(response, MEGABYTE)));
}

const withoutSlash = (url: string): string => url.replace(/\/$/, "");

export const discoveryUrl = (issuer: string): string =>
  `${withoutSlash(issuer)}/.well-known/openid-configuration`;

export async function discover({ issuer }: OidcSettings): Promise<Discovery> {
  try {
    const discovery = Discovery.parse(await fetchJson(discoveryUrl(issuer)));
    if (withoutSlash(discovery.issuer) === withoutSlash(issuer)) return discovery;
    throw new Error(`it calls itself ${discovery.issuer}`);
  } catch (error) {
    log.warn(`Cannot use the provider in TIDEGATE_OIDC_ISSUER: ${messageOf(error)}`);
    throw unavailable(
      "The sign-in provider cannot be reached or is set up wrongly. The server's log has the cause.",
    );
  }
}

/** A claim by its name, which may hold dots as Auth0's do, or else by its path, as in `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  const step = (value: unknown, key: string) => (value as Record<string, unknown> | undefined)?.[key];
  return claims[name] ?? name.split(".").reduce(step, claims);
}

/** OpenID's pointer to a claim that is kept elsewhere, or Entra's shorter word for the same. */
function withholds(claims: Claims, name: string): boolean {
  return name in Object(claims._claim_names) || (name === "groups" && String(claims.hasgroups) === "true");
}

const textsOf = (value: unknown): string[] =>
  [value].flat().flatMap((item) => (typeof item === "string" && item.trim() ? storable(item) : []));

/** better-auth has verified the ID token by now. Some providers keep it thin, and tell the rest when asked. */
export async function identify(
  { idToken, accessToken }: { idToken?: string; accessToken?: string },
  { issuer, userinfo_endpoint }: Discovery,
  { groupsClaim }: OidcSettings,
): Promise<Identity> {
  const payload = idToken?.split(".")[1];
  if (!payload) throw new Error("the provider sent no ID token");
  const signed = Claims.parse(JSON.parse(Buffer.from(payload, "base64url").toString()));
  let asked = signed;
  if (userinfo_endpoint && !(signed.email && claimAt(signed, groupsClaim))) {
    asked = Claims.parse(await fetchJson(userinfo_endpoint, { authorization: `Bearer ${accessToken}` }));
    if (asked.sub !== signed.sub) throw new Error("the provider's user info is of another subject");
  }
  // Only a source that gives this very address can say that it is verified.
  const email = signed.email ?? asked.email;
  const verified = [signed, asked].find(
    (claims) => claims.email === email && "email_verified" in claims,
  )?.email_verified;
  const groups = claimAt(signed, groupsClaim) ?? claimAt(asked, groupsClaim);
  const isWithheld = !groups && [signed, asked].some((claims) => withholds(claims, groupsClaim));
  return {
    accountId: `${issuer} ${signed.sub}`,
    email,
    emailVerified: verified === undefined ? undefined : String(verified) === "true",
    name: textsOf([signed.name, asked.name, signed.preferred_username])[0],
    groups: isWithheld ? null : [...new Set(textsOf(groups))].sort(),
  };
}
