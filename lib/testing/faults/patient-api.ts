import { setTimeout as sleep } from "node:timers/promises";
import { apiOf, type TestApi } from "../api";

const PAUSE_MS = 200;
const MOST_TRIES = 450;

export type PatientApi = TestApi & {
  /** How many calls were made again. */
  retries(): number;
  /** Each failure of the server that was not a 503 with Retry-After. */
  wrongReplies: string[];
};

/** A client behind a load balancer: it takes the replicas in turn, and repeats a call that fails through no fault of its own. */
export function patientApi(replicas: readonly { api: TestApi }[]): PatientApi {
  const wrongReplies: string[] = [];
  let turn = 0;
  let retries = 0;
  const api = apiOf(async <Body>(method: string, path: string, body?: unknown) => {
    let last: unknown;
    for (let tries = 0; tries < MOST_TRIES; tries++, retries++) {
      const reply = await replicas[turn++ % replicas.length]?.api
        .call<Body>(method, path, body)
        .catch(() => undefined);
      if (reply && reply.status < 500) return reply;
      if (reply && !(reply.status === 503 && reply.headers.has("retry-after")))
        wrongReplies.push(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
      last = reply?.body ?? "no reply";
      await sleep(PAUSE_MS);
    }
    throw new Error(`${method} ${path} never succeeded: ${JSON.stringify(last)}`);
  });
  return { ...api, retries: () => retries, wrongReplies };
}
