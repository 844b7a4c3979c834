import { once } from "node:events";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startReceiver } from "@/lib/testing/receiver";
import { retryDelayMs } from "../deliver";
import { contentOf } from "../raise";
import { email, type MailConnection } from "./email";
import { parseRetryAfter, postJson } from "./post";
import { slack, slackPayload } from "./slack";
import { teams, teamsPayload } from "./teams";
import { newSigningSecret, webhook } from "./webhook";

vi.stubEnv("TIDEGATE_PUBLIC_URL", "https://tidegate.example.com");
const PAGE = "https://tidegate.example.com/publishes/1";

/** An alert that has this text wherever a user's text can go. */
function alertOf(text: string) {
  const words = { title: `Blocked: ${text}`, detail: `\`${text}\` failed.`, production: text };
  const notice = {
    ...words,
    productionAffected: false,
    cause: [],
    pipeline: "billing",
    path: "/publishes/1",
  };
  return contentOf({ ...notice, kind: "blocked" }, new Date(0), { owner: text, tier: 1 });
}

const anyText = fc
  .tuple(
    fc.array(
      fc.oneof(fc.constantFrom("<!channel>", "&", '"', "{", "😀", "注"), fc.string({ unit: "binary" })),
    ),
    fc.nat(900),
  )
  .map(([pieces, times]) => pieces.join("").repeat(times + 1));
const SEEDED = { seed: 7, numRuns: 100 };

async function receiver() {
  const started = await startReceiver();
  onTestFinished(started.stop);
  return started;
}

describe("Slack", () => {
  test("a table named <!channel> is escaped plain text, and only our link is markup", () => {
    const plain = (text: string) => ({ type: "plain_text", text, emoji: false });
    const name = "&lt;!channel&gt; *a* &amp; @here";
    expect(slackPayload([alertOf("<!channel> *a* & @here")])).toEqual({
      text: `Blocked: ${name}`,
      mrkdwn: false,
      unfurl_links: false,
      blocks: [
        { type: "header", text: plain(`Blocked: ${name}`) },
        { type: "section", text: plain(`${name}\n\`${name}\` failed.`) },
        {
          type: "context",
          elements: [
            { type: "mrkdwn", text: `<${PAGE}|Open in Tidegate>`, verbatim: true },
            plain(`${name} · tier 1 · 1970-01-01 00:00 UTC`),
          ],
        },
      ],
    });
  });

  test("any text stays within the limits, with no control sequence and no half of an entity", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const payload = slackPayload([alertOf(text)]);
        const [header = "", section = ""] = payload.blocks.map((block) => block.text?.text);
        expect(header.length).toBeLessThanOrEqual(150);
        expect(section.length).toBeLessThanOrEqual(3000);
        expect(JSON.stringify(payload).replace(`<${PAGE}|Open in Tidegate>`, "")).not.toMatch(
          /[<>]|&(?!amp;|lt;|gt;)/,
        );
        expect(slack("").fits([alertOf(text)])).toBe(true);
      }),
      SEEDED,
    );
    expect(slack("").fits(Array(17).fill(alertOf("a")))).toBe(false);
  });
});

describe("Teams", () => {
  test("users' text goes only in text runs, which are not Markdown, and expands no date", () => {
    const [attachment] = teamsPayload([
      alertOf("[a](https://example.com) {{{DATE(2026-01-01T00:00:00Z)}}"),
    ]).attachments;
    expect(attachment?.contentType).toBe("application/vnd.microsoft.card.adaptive");
    const holders = new Set<string>();
    const json = JSON.stringify(attachment, function (_key, value) {
      if (typeof value === "string" && value.includes("[a](")) holders.add(this.type);
      return value;
    });
    expect([...holders]).toEqual(["TextRun"]);
    expect(json).not.toContain("{{");
    expect(json).toContain(`{"type":"Action.OpenUrl","title":"Open in Tidegate","url":"${PAGE}"}`);
  });

  test("one alert always fits in 28 KB, and ten long ones do not", () => {
    fc.assert(
      fc.property(anyText, (text) => teams("").fits([alertOf(text)])),
      SEEDED,
    );
    expect(teams("").fits(Array(10).fill(alertOf("注".repeat(900))))).toBe(false);
  });
});

describe("a post", () => {
  test("to a webhook passes the Standard Webhooks library's check, and fails it once changed", async () => {
    const { url, requests } = await receiver();
    const secret = newSigningSecret();
    const alerts = [alertOf("注文")];
    expect(await webhook(url, secret).send({ id: "msg_1", alerts })).toMatchObject({ kind: "sent" });
    const { body = "", headers } = requests[0] ?? {};
    const verify = (text: string) => new Webhook(secret).verify(text, headers as Record<string, string>);
    expect(verify(body)).toMatchObject({ type: "tidegate.alerts", data: { alerts } });
    expect(() => verify(body.replace("billing", "other"))).toThrow();
  });

  test.each([
    [{ status: 202 }, { kind: "sent" }],
    [
      { status: 429, headers: { "retry-after": "30" } },
      { kind: "retry", afterMs: 30_000 },
    ],
    [
      { status: 503, body: "Cannot POST /hooks/s3cret-path" },
      { kind: "retry", note: "Answered 503." },
    ],
    [
      { status: 410, body: "channel_is_archived" },
      { kind: "refused", note: expect.stringContaining("410 `channel_is_archived`") },
    ],
    [
      { status: 400, body: '{"error":{"code":"TriggerInputSchemaMismatch"}}' },
      { note: expect.stringContaining("TriggerInput") },
    ],
    [
      { status: 307, headers: { location: "/elsewhere" } },
      { kind: "refused", note: expect.stringContaining("not followed") },
    ],
  ])("that gets %j is made once", async (answer, outcome) => {
    const { url, answers, requests } = await receiver();
    answers.push(answer);
    expect(await postJson(url, "{}")).toMatchObject(outcome);
    expect(requests).toHaveLength(1);
  });

  test("waits twice as long each time up to five minutes, or as long as Retry-After says", () => {
    expect([1, 2, 3, 9, 2000].map((attempts) => retryDelayMs(attempts))).toEqual([
      2000, 4000, 8000, 300_000, 300_000,
    ]);
    expect(retryDelayMs(1, 600_000)).toBe(600_000);
    const headers = ["Thu, 01 Jan 1970 00:01:00 GMT", "soon", null];
    expect(headers.map((header) => parseRetryAfter(header, 0))).toEqual([60_000, undefined, undefined]);
  });
});

describe("e-mail", () => {
  const PASSWORD = "mail-s3cret";
  const refusal = (responseCode: number, text: string) => Object.assign(new Error(text), { responseCode });

  async function mailServer(options: SMTPServerOptions = {}) {
    const inbox: { mail: ParsedMail; to: string[] }[] = [];
    const server = new SMTPServer({
      allowInsecureAuth: true,
      disableReverseLookup: true,
      onAuth: ({ username, password }, _session, done) =>
        password === PASSWORD ? done(null, { user: username }) : done(refusal(535, `${password} is wrong`)),
      async onData(stream, { envelope }, done) {
        inbox.push({ mail: await simpleParser(stream), to: envelope.rcptTo.map(({ address }) => address) });
        done();
      },
      ...options,
    });
    server.on("error", () => undefined);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => new Promise((resolve) => server.close(() => resolve())));
    const { port } = server.server.address() as AddressInfo;
    const account = {
      user: "gate",
      password: PASSWORD,
      from: "gate@example.com",
      to: ["oncall@example.com"],
    };
    const send = (changes: Partial<MailConnection> = {}, text = "orders") =>
      email({ host: "127.0.0.1", port, security: "none", ...account, ...changes }).send({
        id: "msg_1",
        alerts: [alertOf(text)],
      });
    return { inbox, send };
  }

  test("a name adds no header and no markup", async () => {
    const { inbox, send } = await mailServer();
    expect(await send({}, "<!channel> =?utf-8?B?eA==?= 注文\r\nBcc: other@example.com")).toMatchObject({
      kind: "sent",
    });
    const [{ mail, to }] = inbox as [(typeof inbox)[number]];
    expect(to).toEqual(["oncall@example.com"]);
    expect(mail.headers.has("bcc")).toBe(false);
    expect(mail.subject?.replaceAll("\u2060", "")).toBe(
      "[Tidegate] Blocked: <!channel> =?utf-8?B?eA==?= 注文 Bcc: other@example.com",
    );
    expect(mail.messageId).toBe("<msg_1@example.com>");
    expect(mail.html).toContain("<code>&lt;!channel&gt;");
    expect(mail.html).not.toContain("<!channel>");
    expect(mail.text).toContain(PAGE);
  });

  test("a 4xx is tried again, a 5xx is not, and neither shows the password", async () => {
    const { send } = await mailServer({
      onRcptTo: ({ address }, _session, done) =>
        done(address.startsWith("busy") ? refusal(451, "Try later") : undefined),
    });
    expect(await send({ to: ["busy@example.com"] })).toMatchObject({ kind: "retry" });
    expect(await send({ to: ["busy@example.com", "oncall@example.com"] })).toEqual({
      kind: "sent",
      note: "Accepted, but not for `busy@example.com`.",
    });
    expect(await send({ password: "old-s3cret" })).toEqual({
      kind: "refused",
      note: "Invalid login: 535 *** is wrong",
    });
  });

  test.each([
    ["starttls", { disabledCommands: ["STARTTLS"] }, /STARTTLS/],
    ["starttls", {}, /certificate/],
    ["tls", { secure: true }, /certificate/],
  ] as const)(
    "with %s, a server of %j that proves no identity gets no password",
    async (security, options, cause) => {
      const onAuth = vi.fn();
      const { send } = await mailServer({ ...(options as SMTPServerOptions), onAuth });
      expect((await send({ security })).note).toMatch(cause);
      expect(onAuth).not.toHaveBeenCalled();
    },
  );
});
