import type { AlertContent } from "@/lib/model/reliability/alerts";
import { type Channel, footnoteOf, jsonBytes, LINK_LABEL } from "./channel";
import { postJson } from "./post";

const MAX_BYTES = 28_000;
const WORD_JOINER = "\u2060";

/** A `TextBlock` reads Markdown, and a `TextRun` does not. Both expand `{{DATE(…)}}`, unless its braces are parted. */
function line(text: string, style: object = {}) {
  const run = { type: "TextRun", text: text.replace(/\{(?=\{)/g, `{${WORD_JOINER}`), ...style };
  return { type: "RichTextBlock", spacing: "Small", inlines: [run] };
}

function containerOf(alert: AlertContent, index: number) {
  return {
    type: "Container",
    separator: index > 0,
    items: [
      line(alert.title, { size: "Medium", weight: "Bolder" }),
      line(alert.production, { color: alert.productionAffected ? "Attention" : "Default" }),
      line(alert.detail),
      line(footnoteOf(alert), { size: "Small", isSubtle: true }),
      { type: "ActionSet", actions: [{ type: "Action.OpenUrl", title: LINK_LABEL, url: alert.url }] },
    ],
  };
}

export function teamsPayload(alerts: readonly AlertContent[]) {
  const content = {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    version: "1.2",
    msteams: { width: "Full" },
    body: alerts.map(containerOf),
  };
  return {
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content }],
  };
}

export const teams = (url: string): Channel => ({
  // The webhook takes four requests a second, but the workflow behind it may post only 25 cards in five minutes.
  intervalMs: 12_000,
  fits: (alerts) => jsonBytes(teamsPayload(alerts)) <= MAX_BYTES,
  send: ({ alerts }) => postJson(url, JSON.stringify(teamsPayload(alerts))),
});
