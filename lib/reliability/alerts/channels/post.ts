import { describeDuration } from "@/lib/model/common/duration";
import { type Outcome, SEND_TIMEOUT_MS } from "./channel";

/** In milliseconds. The header has either seconds or a date. */
export function parseRetryAfter(header: string | null, now = Date.now()): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return wait >= 0 ? wait : undefined;
}

/** Slack's `channel_is_archived`, or a workflow's error code. Nothing else is quoted: a reply may repeat the URL. */
async function errorCodeOf(response: Response, url: string): Promise<string | undefined> {
  const reader = response.body?.getReader();
  const start = await reader?.read().catch(() => undefined);
  const text = Buffer.from(start?.value ?? []).toString("utf8", 0, 2000);
  const [, word, field] = /^([a-z_]{3,60})\s*$|"code"\s*:\s*"([A-Za-z_]{3,60})"/.exec(text) ?? [];
  const code = word ?? field;
  return code && !url.includes(code) ? code : undefined;
}

async function outcomeOf(response: Response, url: string): Promise<Outcome> {
  const { status, headers } = response;
  if (response.ok) return { kind: "sent", note: `Answered ${status}.` };
  if (status < 400) {
    return { kind: "refused", note: `Answered ${status}. Redirects are not followed: save the final URL.` };
  }
  const code = await errorCodeOf(response, url);
  const note = `Answered ${status}${code ? ` \`${code}\`` : ""}.`;
  if (status >= 500 || status === 408 || status === 429)
    return { kind: "retry", note, afterMs: parseRetryAfter(headers.get("retry-after")) };
  return { kind: "refused", note: `${note} Check the URL, and that it is still in use.` };
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "its host name is not known",
  ECONNRESET: "the connection was cut",
  UND_ERR_SOCKET: "the connection was cut",
};

/** By its code alone, since an error's message names the host. */
function describeFailure(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError")
    return `No answer in ${describeDuration(SEND_TIMEOUT_MS)}.`;
  const code = (error as { cause?: { code?: string } }).cause?.code;
  return code ? `Cannot reach it: ${CAUSES[code] ?? `\`${code}\``}.` : "Cannot reach it.";
}

export async function postJson(
  url: string,
  body: string,
  headers: Record<string, string> = {},
): Promise<Outcome> {
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(new DOMException("", "TimeoutError")), SEND_TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "Tidegate", ...headers },
      body,
      redirect: "manual",
      signal: done.signal,
    });
    return await outcomeOf(response, url);
  } catch (error) {
    return { kind: "retry", note: describeFailure(error) };
  } finally {
    clearTimeout(timer);
    // Drops the rest of the reply, however long it is.
    done.abort();
  }
}
