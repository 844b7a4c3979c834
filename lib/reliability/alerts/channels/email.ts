import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import { describeDuration } from "@/lib/model/common/duration";
import { messageOf } from "@/lib/model/common/errors";
import { listNames, storable, truncate } from "@/lib/model/common/text";
import type { AlertContent, MailSettings } from "@/lib/model/reliability/alerts";
import {
  type Channel,
  escapeMarkup,
  footnoteOf,
  headlineOf,
  LINK_LABEL,
  type Message,
  type Outcome,
  piecesOf,
  SEND_TIMEOUT_MS,
} from "./channel";

export type MailConnection = MailSettings & { password?: string };

const textOf = (alert: AlertContent): string =>
  [alert.title, "", alert.production, alert.detail, "", alert.url, footnoteOf(alert)].join("\n");

const sentenceHtml = (sentence: string): string =>
  piecesOf(escapeMarkup(sentence))
    .map(({ text, isName }) => (isName ? `<code>${text}</code>` : text))
    .join("");

function htmlOf(alert: AlertContent): string {
  const href = escapeMarkup(alert.url).replaceAll('"', "&quot;");
  return `<h3>${escapeMarkup(alert.title)}</h3>
<p><strong>${sentenceHtml(alert.production)}</strong><br>${sentenceHtml(alert.detail)}</p>
<p><a href="${href}">${LINK_LABEL}</a><br><small>${escapeMarkup(footnoteOf(alert))}</small></p>`;
}

/** A reader decodes `=?…?=` wherever it finds one. A word joiner keeps a name of that shape as it is. */
const subjectOf = (alerts: readonly AlertContent[]): string =>
  `[Tidegate] ${headlineOf(alerts)}`.replaceAll("=?", "=\u2060?");

function outcomeOf(error: unknown, { user, password }: MailConnection): Outcome {
  const base64 = (text: string) => Buffer.from(text).toString("base64");
  // A server may repeat the line that it refuses.
  const secrets = password ? [base64(`\0${user}\0${password}`), base64(password), password] : [];
  const cause = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), messageOf(error));
  const { responseCode = 0 } = error as { responseCode?: number };
  return { kind: responseCode >= 500 ? "refused" : "retry", note: truncate(storable(cause), 300) };
}

async function send(connection: MailConnection, { id, alerts }: Message): Promise<Outcome> {
  const { host, port, security, user, password, from, to } = connection;
  // Our own socket, since nodemailer's time limits are for each step and not for the whole exchange.
  const socket = new Socket();
  const late = new Error(`No answer in ${describeDuration(SEND_TIMEOUT_MS)}.`);
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, SEND_TIMEOUT_MS, late);
  });
  try {
    const sending = createTransport({
      host,
      port,
      socket,
      secure: security === "tls",
      requireTLS: security === "starttls",
      ignoreTLS: security === "none",
      auth: user ? { user, pass: password } : undefined,
    }).sendMail({
      from: { name: "Tidegate", address: from },
      to,
      messageId: `<${id}@${from.split("@")[1]}>`,
      subject: subjectOf(alerts),
      // Keeps out-of-office replies away.
      headers: { "Auto-Submitted": "auto-generated" },
      text: alerts.map(textOf).join("\n\n\n"),
      html: alerts.map(htmlOf).join("\n<hr>\n"),
    });
    const { rejected = [] } = await Promise.race([sending, deadline]);
    const note = rejected.length > 0 ? `Accepted, but not for ${listNames(rejected)}.` : "Accepted.";
    return { kind: "sent", note };
  } catch (error) {
    socket.destroy();
    return outcomeOf(error, connection);
  } finally {
    clearTimeout(timer);
  }
}

export const email = (connection: MailConnection): Channel => ({
  // Exchange Online takes 30 messages a minute.
  intervalMs: 2000,
  fits: () => true,
  send: (message) => send(connection, message),
});
