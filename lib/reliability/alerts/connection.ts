import type { AlertDestination } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import { type DestinationInput, MailSettings } from "@/lib/model/reliability/alerts";
import { decrypt } from "@/lib/platform/secrets";
import type { Channel } from "./channels/channel";
import { email, type MailConnection } from "./channels/email";
import { slack } from "./channels/slack";
import { teams } from "./channels/teams";
import { newSigningSecret, webhook } from "./channels/webhook";

/** How to reach a destination. It is stored encrypted, and never leaves the server. */
export type Connection =
  | { channel: "slack" | "teams"; url: string }
  | { channel: "webhook"; url: string; secret: string }
  | ({ channel: "email" } & MailConnection);

export function connectionOf({ name, encrypted }: AlertDestination): Connection {
  return JSON.parse(decrypt(encrypted, `the destination \`${name}\``));
}

export function channelOf(connection: Connection): Channel {
  switch (connection.channel) {
    case "slack":
      return slack(connection.url);
    case "teams":
      return teams(connection.url);
    case "webhook":
      return webhook(connection.url, connection.secret);
    case "email":
      return email(connection);
  }
}

type MailInput = Extract<DestinationInput, { channel: "email" }>;

function passwordFor(input: MailInput, saved?: Connection): string | undefined {
  if (!input.user && input.password) throw invalid("`password` needs a `user`.");
  if (!input.user || input.password) return input.password;
  // Otherwise an edit could have the saved password sent to a server of the editor's choosing.
  const place = ["host", "port", "security", "user"] as const;
  if (saved?.channel === "email" && place.every((field) => saved[field] === input[field]))
    return saved.password;
  throw invalid("`password` is required with a new `user`, `host`, `port` or `security`.");
}

/** Fills in the secrets that `input` leaves out. `newSecret` is a signing secret that had to be made. */
export function mergeConnection(
  input: DestinationInput,
  saved?: Connection,
): { connection: Connection; newSecret?: string } {
  if (input.channel === "email") {
    const password = passwordFor(input, saved);
    return { connection: { channel: "email", ...MailSettings.parse(input), password } };
  }
  const url = input.url ?? (saved?.channel === input.channel ? saved.url : undefined);
  if (!url) throw invalid("`url` is required: none is saved for this destination that Tidegate can read.");
  if (input.channel !== "webhook") return { connection: { channel: input.channel, url } };
  const known = input.secret ?? (saved?.channel === "webhook" ? saved.secret : undefined);
  const secret = known ?? newSigningSecret();
  return { connection: { channel: "webhook", url, secret }, newSecret: known ? undefined : secret };
}
