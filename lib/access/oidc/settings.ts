import { ROLES, type Role } from "@/lib/model/access/actor";
import { setting } from "@/lib/platform/settings.mjs";

export const PROVIDER_ID = "oidc";

export type OidcSettings = {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  /** The provider's name on the sign-in page. */
  label: string;
  scopes: string[];
  groupsClaim: string;
  groupsOf: Record<Role, string[]>;
  defaultRole: Role | undefined;
  /** Takes an address as the person's own where the provider does not say whether it is. */
  trustEmail: boolean;
};

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function isSafeIssuer(issuer: string): boolean {
  if (!URL.canParse(issuer)) return false;
  const { protocol, hostname } = new URL(issuer);
  return protocol === "https:" || (protocol === "http:" && LOOPBACK.includes(hostname));
}

/** Undefined where single sign-on is not set up. Throws one line for the first setting that cannot work. */
export function oidcSettings(
  env: Record<string, string | undefined> = process.env,
): OidcSettings | undefined {
  const read = (name: string) => env[`TIDEGATE_OIDC_${name}`]?.trim() || undefined;
  const fault = (name: string, rule: string) => new Error(`TIDEGATE_OIDC_${name} ${rule}.`);
  const list = (name: string) => (read(name)?.split(",") ?? []).map((item) => item.trim()).filter(Boolean);
  const oneOf = <Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined => {
    const choice = choices.find((candidate) => candidate === read(name)?.toLowerCase());
    if (read(name) && !choice) throw fault(name, `must be one of ${choices.join(", ")}`);
    return choice;
  };

  const [issuer, clientId] = [read("ISSUER"), read("CLIENT_ID")];
  if (!issuer && !clientId) return undefined;
  if (!issuer || !isSafeIssuer(issuer)) {
    throw fault("ISSUER", "must be the provider's https address, such as https://login.example.com");
  }
  if (!clientId) throw fault("CLIENT_ID", "is required with TIDEGATE_OIDC_ISSUER");
  const groupsOf = {
    viewer: list("VIEWER_GROUPS"),
    approver: list("APPROVER_GROUPS"),
    admin: list("ADMIN_GROUPS"),
  };
  const defaultRole = oneOf("DEFAULT_ROLE", ROLES);
  if (!defaultRole && Object.values(groupsOf).flat().length === 0) {
    throw fault(
      "ADMIN_GROUPS",
      "or another role's groups, or TIDEGATE_OIDC_DEFAULT_ROLE, must be set, or nobody could sign in",
    );
  }
  return {
    issuer,
    clientId,
    clientSecret: read("CLIENT_SECRET"),
    label: setting("TIDEGATE_OIDC_NAME", env),
    scopes: setting("TIDEGATE_OIDC_SCOPES", env).split(/[\s,]+/),
    groupsClaim: setting("TIDEGATE_OIDC_GROUPS_CLAIM", env),
    groupsOf,
    defaultRole,
    trustEmail: oneOf("TRUST_EMAIL", ["true", "false"]) === "true",
  };
}

/** The highest role that these groups give. */
export function roleOf(groups: readonly string[], { groupsOf, defaultRole }: OidcSettings): Role | undefined {
  return ROLES.findLast(
    (role) => role === defaultRole || groupsOf[role].some((group) => groups.includes(group)),
  );
}
