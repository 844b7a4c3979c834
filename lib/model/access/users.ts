import { z } from "zod";
import { SerialPageQuery } from "../common/paging";
import { GivenTime, Time } from "../common/time";
import { Name } from "../pipelines/definition";
import { MIN_PASSWORD_LENGTH, ROLES } from "./actor";

export const RoleName = z.enum(ROLES);
export const IdParams = z.object({ id: z.string() });

const Label = z.string().trim().min(1, "must not be empty").max(100, "must be at most 100 characters");
export const Email = z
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
  /** They have signed in through the OIDC provider, which sets their role and groups each time. */
  singleSignOn: z.boolean(),
  groups: z.array(z.string()),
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

export const SetupState = z.object({
  hasAdmin: z.boolean(),
  /** The name of the OIDC provider, if there is one. */
  singleSignOn: z.string().nullable(),
});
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

/** A `dry_runs` token changes nothing but dry runs. A `metrics` token only reads the Prometheus endpoint. */
const TokenScope = z.enum(["pipelines", "dry_runs", "metrics"]);

export const TokenView = z.object({
  id: z.string(),
  name: z.string(),
  prefix: z.string(),
  scope: z.enum([...TokenScope.options, "personal"]),
  /** The most that a personal token may do. It acts as the user who created it. */
  role: RoleName.nullable(),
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
  expiresAt: GivenTime.nullish(),
});
export type NewToken = z.infer<typeof NewToken>;

export const NewPersonalToken = z.strictObject({
  name: Label,
  /** By default the user's own. `viewer` makes it read-only. */
  role: RoleName.optional(),
  /** Within a year. By default in 90 days. */
  expiresAt: GivenTime.optional(),
});
export type NewPersonalToken = z.infer<typeof NewPersonalToken>;

/** The only reply that holds the token. */
export const CreatedToken = TokenView.extend({ token: z.string() });
export type CreatedToken = z.infer<typeof CreatedToken>;

export const ActionView = z.object({
  id: z.string(),
  at: Time,
  actorId: z.string(),
  actorName: z.string(),
  /** The name of the personal token that the actor used. */
  token: z.string().nullable(),
  /** `subject.verb`, such as `publish.approve`. */
  action: z.string(),
  subjectType: z.string(),
  subjectId: z.string(),
  pipeline: z.string().nullable(),
  details: z.record(z.string(), z.unknown()),
  sample: z.boolean(),
  /** The key of the publish that it is about, or that its rollback plan is for. */
  key: z.string().nullable(),
});
export type ActionView = z.infer<typeof ActionView>;

const Term = z.string().max(500).optional();

const ActionFilter = z.object({
  /** Words that must all be in an entry, in any letter case. */
  q: Term,
  /** An `actorId`. */
  actor: Term,
  /** An action, such as `publish.approve`, or all of one subject's, such as `publish`. */
  action: Term,
  /** A `subjectId`. */
  subject: Term,
  pipeline: Term,
  from: GivenTime.optional(),
  to: GivenTime.optional(),
});
export type ActionFilter = z.infer<typeof ActionFilter>;

export const ActionQuery = SerialPageQuery.extend(ActionFilter.shape);
export type ActionQuery = z.infer<typeof ActionQuery>;

export const ActionExport = ActionFilter.extend({ format: z.enum(["json", "csv"]).default("json") });
export type ActionExport = z.infer<typeof ActionExport>;
