import { createHmac, randomBytes } from "node:crypto";
import { type Channel, jsonBytes } from "./channel";
import { postJson } from "./post";

// The headers, the signature and the size are those of Standard Webhooks.
const SECRET_PREFIX = "whsec_";
const MAX_BYTES = 19_000;

export const newSigningSecret = (): string => SECRET_PREFIX + randomBytes(32).toString("base64");

function signed(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

export const webhook = (url: string, secret: string): Channel => ({
  intervalMs: 0,
  fits: (alerts) => jsonBytes(alerts) <= MAX_BYTES,
  send({ id, alerts }) {
    const body = JSON.stringify({ type: "tidegate.alerts", timestamp: alerts.at(-1)?.at, data: { alerts } });
    return postJson(url, body, signed(secret, id, body));
  },
});
