import type { AlertContent } from "@/lib/model/reliability/alerts";

/** `id` stays the same through a message's retries. */
export type Message = { id: string; alerts: readonly AlertContent[] };

/** `note` is shown in the delivery log, so it holds no part of a URL or a password. */
export type Outcome =
  | { kind: "sent"; note: string }
  | { kind: "retry"; note: string; afterMs?: number }
  | { kind: "refused"; note: string };

export type Channel = {
  /** The least time between two messages that the service's rate limit allows. */
  intervalMs: number;
  /** Whether these alerts are within the service's size limit for one message. A single one always is. */
  fits(alerts: readonly AlertContent[]): boolean;
  send(message: Message): Promise<Outcome>;
};

export const SEND_TIMEOUT_MS = 15_000;

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function headlineOf(alerts: readonly AlertContent[]): string {
  const title = alerts[0]?.title ?? "";
  return alerts.length > 1 ? `${title}, and ${alerts.length - 1} more` : title;
}

/** "data-finance · tier 1 · 2026-03-27 09:00 UTC" */
export function footnoteOf({ owner, tier, at }: AlertContent): string {
  const time = `${at.slice(0, 16).replace("T", " ")} UTC`;
  return [owner, tier !== null && `tier ${tier}`, time].filter(Boolean).join(" · ");
}

/** A sentence in pieces, of which the `backticked` ones are names. */
export function piecesOf(sentence: string): { text: string; isName: boolean }[] {
  return sentence
    .split(/`([^`]+)`/)
    .map((text, index) => ({ text, isName: index % 2 === 1 }))
    .filter(({ text }) => text !== "");
}

export const escapeMarkup = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const LINK_LABEL = "Open in Tidegate";
