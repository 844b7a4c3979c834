import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AlertContent } from "@/lib/model/reliability/alerts";
import { quietPort } from "./ports";

export type Received = { path: string; headers: IncomingHttpHeaders; body: string; at: number };
/** `hang` never answers. */
export type Answer = { status: number; headers?: Record<string, string>; body?: string } | "hang";

export type Receiver = {
  url: string;
  requests: Received[];
  /** The answers to the next requests. After them it answers 200. */
  answers: (Answer | Promise<Answer>)[];
  /** What a webhook destination has sent it. */
  alerts(): AlertContent[];
  stop(): Promise<void>;
  /** Listens again, at the same address. */
  start(): Promise<void>;
};

/** An HTTP endpoint on loopback that keeps what it is sent. The caller must `stop` it. */
export async function startReceiver(): Promise<Receiver> {
  const requests: Received[] = [];
  const answers: Receiver["answers"] = [];
  const server = createServer(async (request, response) => {
    const chunks: Buffer[] = [];
    for await (const chunk of request) chunks.push(chunk);
    const { url: path = "", headers } = request;
    requests.push({ path, headers, body: Buffer.concat(chunks).toString(), at: Date.now() });
    const answer = (await answers.shift()) ?? { status: 200, body: "ok" };
    if (answer !== "hang") response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  const port = await quietPort();
  const start = async () => void (await once(server.listen(port, "127.0.0.1"), "listening"));
  await start();
  return {
    url: `http://127.0.0.1:${port}/hooks/s3cret-path`,
    requests,
    answers,
    alerts: () => requests.flatMap(({ body }) => JSON.parse(body).data.alerts),
    start,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
