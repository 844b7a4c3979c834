import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

export type Answer = { status: number; location: string | undefined; retryAfter?: string; text: string };

/**
 * Sends one request. `fetch` gives up after five minutes, and copying a large table to a branch can
 * take longer. Here the agent's TCP keep-alive notices a server that is gone.
 */
export async function open(request: Request, signal?: AbortSignal): Promise<http.IncomingMessage> {
  const body = Buffer.from(await request.arrayBuffer());
  const options = { method: request.method, headers: Object.fromEntries(request.headers), signal };
  const transport = request.url.startsWith("https:") ? https : http;
  return new Promise<http.IncomingMessage>((resolve, reject) => {
    transport.request(request.url, options, resolve).on("error", reject).end(body);
  });
}

export const send = (request: Request, signal?: AbortSignal): Promise<Answer> =>
  open(request, signal).then(answerOf);

export async function answerOf(response: http.IncomingMessage): Promise<Answer> {
  return {
    status: response.statusCode ?? 0,
    location: response.headers.location,
    retryAfter: response.headers["retry-after"],
    text: await text(response),
  };
}
