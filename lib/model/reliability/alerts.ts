import { z } from "zod";
import { Duration, durationMs } from "../common/duration";
import { SerialPageQuery } from "../common/paging";
import { Time } from "../common/time";
import { Name } from "../pipelines/definition";
import { KINDS } from "./alert-kinds";

const atMost = (longest: string) =>
  Duration.pipe(
    z.string().refine((text) => durationMs(text) <= durationMs(longest), `must be at most ${longest}`),
  );

const HookUrl = z
  .string()
  .trim()
  .max(4000)
  .refine((text) => {
    const url = URL.canParse(text) ? new URL(text) : null;
    return url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  }, "must look like https://host/path, with no user or password before the host");

const Address = z
  .string()
  .trim()
  .max(254)
  .regex(z.regexes.html5Email, "must be an e-mail address such as name@example.com");

export const MailSettings = z.object({
  host: z
    .string()
    .trim()
    .regex(/^[\w.:-]{1,253}$/, "must be a host name or an IP address, such as smtp.example.com"),
  port: z.number().int().min(1).max(65_535).default(587),
  security: z.enum(["starttls", "tls", "none"]).default("starttls"),
  user: z.string().min(1).max(254).optional(),
  from: Address,
  to: z.array(Address).min(1, "must have an address").max(50),
});
export type MailSettings = z.output<typeof MailSettings>;

const Routing = z.strictObject({
  kinds: z
    .array(z.enum(KINDS))
    .min(1, "must have at least one kind")
    .max(100)
    .default([...KINDS]),
  owners: z.array(z.string().trim().min(1).max(200)).max(100).default([]),
  tiers: z.array(z.number().int().min(0).max(9)).max(10).default([]),
  groupFor: atMost("1h").default("30s"),
  waitingAfter: atMost("7d").default("4h"),
});

/** A URL, a password or a secret that is left out stays as it was saved. */
export const DestinationInput = z.discriminatedUnion("channel", [
  Routing.extend({ channel: z.literal("slack"), url: HookUrl.optional() }),
  Routing.extend({ channel: z.literal("teams"), url: HookUrl.optional() }),
  Routing.extend({
    channel: z.literal("webhook"),
    url: HookUrl.optional(),
    secret: z
      .string()
      .regex(/^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/, "must be `whsec_` and then 24 to 64 bytes in base64")
      .optional(),
  }),
  Routing.extend({
    channel: z.literal("email"),
    ...MailSettings.shape,
    password: z.string().min(1).max(1000).optional(),
  }),
]);
export type DestinationInput = z.output<typeof DestinationInput>;
export type DestinationRequest = z.input<typeof DestinationInput>;

export const NewMute = z.strictObject({
  /** Without one, the whole destination is muted. */
  pipeline: Name.optional(),
  duration: atMost("30d"),
  reason: z.string().trim().min(1, "must not be empty").max(500),
});
export type NewMute = z.output<typeof NewMute>;

export const MuteParams = z.object({ name: Name, id: z.string() });

const MuteView = z.object({
  id: z.string(),
  pipeline: z.string().nullable(),
  until: Time,
  reason: z.string(),
  mutedBy: z.string(),
});

export const DestinationView = z.object({
  name: z.string(),
  channel: z.enum(["slack", "teams", "webhook", "email"]),
  /** Null unless it is e-mail: the other channels have only secrets. */
  mail: MailSettings.nullable(),
  kinds: z.array(z.enum(KINDS)),
  owners: z.array(z.string()),
  tiers: z.array(z.number()),
  groupFor: z.string(),
  waitingAfter: z.string(),
  mutes: z.array(MuteView),
  queued: z.number(),
  failed: z.number(),
  /** Null when nothing is queued. */
  nextSendAt: Time.nullable(),
  lastAttempt: z.object({ at: Time, ok: z.boolean(), outcome: z.string() }).nullable(),
  updatedAt: Time,
});
export type DestinationView = z.infer<typeof DestinationView>;

/** The only reply that holds a signing secret, and only one that Tidegate has just made. */
export const SavedDestination = DestinationView.extend({ secret: z.string().optional() });
export type SavedDestination = z.infer<typeof SavedDestination>;

/** An alert as every channel gets it, and as a webhook's body has it. */
export const AlertContent = z.object({
  id: z.string(),
  kind: z.enum([...KINDS, "test"]),
  at: Time,
  title: z.string(),
  detail: z.string(),
  /** Whether consumers read wrong or old data now. Null where Tidegate cannot know. */
  productionAffected: z.boolean().nullable(),
  production: z.string(),
  url: z.string(),
  pipeline: z.string().nullable(),
  owner: z.string().nullable(),
  tier: z.number().nullable(),
  publishId: z.string().nullable(),
  incidentId: z.string().nullable(),
});
export type AlertContent = z.infer<typeof AlertContent>;

const DeliveryState = z.enum(["queued", "sent", "failed", "muted", "overtaken"]);

export const DeliveryView = AlertContent.extend({
  state: DeliveryState,
  attempts: z.number(),
  outcome: z.string().nullable(),
  attemptedAt: Time.nullable(),
  messageId: z.string().nullable(),
});
export type DeliveryView = z.infer<typeof DeliveryView>;

export const DeliveryQuery = SerialPageQuery.extend({ state: DeliveryState.optional() });
export type DeliveryQuery = z.output<typeof DeliveryQuery>;
