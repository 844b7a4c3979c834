import { z } from "zod";
import { Name } from "@/lib/pipelines/definition";
import { MIN_PASSWORD_LENGTH, ROLES } from "./actor";

export const RoleName = z.enum(ROLES);
export const IdParams = z.object({ id: z.string() });

const Time = z.iso.datetime();
const Label = z.string().trim().min(1, "must not be empty").max(100, "must be at most 100 characters");
const Email = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.email("must be an e-mail address such as name@example.com").max(254));
const Password = z.string().max(128, "must be at most 128 characters");

export const MeView = z.object({
  id: z.string(),
  kind: z.enum(["user", "admin_token", "pipeline_token", "metrics_token", "system"]),
  name: z.string(),
  /** Null for a pipeline token, which has `pipelines` instead. */
  role: RoleName.nullable(),
  email: z.string().nullable(),
  pipelines: z.array(z.string()).nullable(),
});
export type MeView = z.infer<typeof MeView>;

export const Credentials = z.object({ email: Email, password: Password });
export type Credentials = z.infer<typeof Credentials>;

export const UserView = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  role: RoleName,
  state: z.enum(["invited", "active", "deactivated"]),
  createdAt: Time,
});
export type UserView = z.infer<typeof UserView>;

export const NewUser = z.strictObject({ name: Label, email: Email, role: RoleName });
export type NewUser = z.infer<typeof NewUser>;

export const UserChange = z.strictObject({
  name: Label.optional(),
  role: RoleName.optional(),
  active: z.boolean().optional(),
});
export type UserChange = z.infer<typeof UserChange>;

/** The only reply that holds the link. */
export const InvitationView = z.object({ user: UserView, link: z.string(), expiresAt: Time });
export type InvitationView = z.infer<typeof InvitationView>;

export const SetupState = z.object({ hasAdmin: z.boolean() });
export type SetupState = z.infer<typeof SetupState>;

export const LinkCode = z.strictObject({ code: z.string().max(200) });

export const LinkView = z.object({
  purpose: z.enum(["first_admin", "invitation", "password_reset"]),
  email: z.string().nullable(),
});
export type LinkView = z.infer<typeof LinkView>;

export const LinkUse = LinkCode.extend({
  password: Password.min(MIN_PASSWORD_LENGTH, `must be at least ${MIN_PASSWORD_LENGTH} characters`),
  /** For the first admin. Every other link already names its user. */
  name: Label.optional(),
  email: Email.optional(),
});
export type LinkUse = z.infer<typeof LinkUse>;

/** A `metrics` token reads the Prometheus endpoint, and nothing else. */
const TokenScope = z.enum(["pipelines", "metrics"]);

export const TokenView = z.object({
  id: z.string(),
  name: z.string(),
  prefix: z.string(),
  scope: TokenScope,
  pipelines: z.array(z.string()),
  state: z.enum(["active", "expired", "revoked"]),
  createdBy: z.string(),
  createdAt: Time,
  expiresAt: Time.nullable(),
  /** To the minute. */
  lastUsedAt: Time.nullable(),
  revokedAt: Time.nullable(),
});
export type TokenView = z.infer<typeof TokenView>;

export const NewToken = z.strictObject({
  name: Label,
  scope: TokenScope.default("pipelines"),
  /** With none, a pipeline token can only send lineage. */
  pipelines: z.array(Name).max(1000).default([]),
  expiresAt: z.iso.datetime({ offset: true, error: "must be a time such as 2030-01-31T00:00:00Z" }).nullish(),
});
export type NewToken = z.infer<typeof NewToken>;

/** The only reply that holds the token. */
export const CreatedToken = TokenView.extend({ token: z.string() });
export type CreatedToken = z.infer<typeof CreatedToken>;
