import { truncate } from "@/lib/model/common/text";
import type { AlertContent } from "@/lib/model/reliability/alerts";
import { type Channel, escapeMarkup, footnoteOf, headlineOf, jsonBytes, LINK_LABEL } from "./channel";
import { postJson } from "./post";

const MAX_HEADER = 150;
const MAX_TEXT = 3000;
const MAX_BLOCKS = 50;
/** Not documented, but Slack answers `msg_blocks_too_long` from about 13,000 characters. */
const MAX_BYTES = 12_000;

/** Limits count the escaped text, and a cut must not leave half an entity. */
const escaped = (text: string, limit: number): string =>
  truncate(escapeMarkup(text), limit).replace(/&[a-z]*…$/, "…");

/** Slack has no escape for `*`, `_` or `~`, so only our own link is ever `mrkdwn`. */
const plain = (text: string, limit = MAX_TEXT) => ({
  type: "plain_text",
  text: escaped(text, limit),
  emoji: false,
});

function blocksOf(alert: AlertContent) {
  const link = { type: "mrkdwn", text: `<${escapeMarkup(alert.url)}|${LINK_LABEL}>`, verbatim: true };
  return [
    { type: "header", text: plain(alert.title, MAX_HEADER) },
    { type: "section", text: plain(`${alert.production}\n${alert.detail}`) },
    { type: "context", elements: [link, plain(footnoteOf(alert))] },
  ];
}

export function slackPayload(alerts: readonly AlertContent[]) {
  return {
    // What a notification shows.
    text: escaped(headlineOf(alerts), MAX_TEXT),
    mrkdwn: false,
    unfurl_links: false,
    blocks: alerts.flatMap(blocksOf),
  };
}

export const slack = (url: string): Channel => ({
  intervalMs: 1000,
  fits(alerts) {
    const payload = slackPayload(alerts);
    return payload.blocks.length <= MAX_BLOCKS && jsonBytes(payload) <= MAX_BYTES;
  },
  send: ({ alerts }) => postJson(url, JSON.stringify(slackPayload(alerts))),
});
