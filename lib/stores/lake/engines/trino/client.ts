import { clamp, retry } from "es-toolkit";
import { z } from "zod";
import { quoted } from "@/lib/model/common/quoted";
import {
  basicAuthorization,
  type HttpClient,
  HttpError,
  type HttpRequest,
  httpClient,
} from "@/lib/stores/http";
import { isOutage } from "@/lib/stores/outage";
import type { TrinoConfig } from "../config";
import { MOST_ROWS, tooManyRows } from "../limits";

const CANCEL_TIMEOUT_MS = 5000;

const Page = z.object({
  nextUri: z.string().includes("/v1/statement/").nullish(),
  columns: z.array(z.object({ name: z.string(), type: z.string() })).nullish(),
  data: z.array(z.array(z.unknown())).nullish(),
  stats: z.object({ state: z.string() }),
  error: z.object({ message: z.string().nullish(), errorName: z.string() }).nullish(),
});
type Page = z.infer<typeof Page>;

export type TrinoResult = { columns: NonNullable<Page["columns"]>; rows: unknown[][] };

function clientOf({ url, user, password }: TrinoConfig): HttpClient {
  const headers = {
    "x-trino-user": user,
    "x-trino-source": "tidegate",
    "x-trino-time-zone": "UTC",
    // Without it, times are rounded to milliseconds.
    "x-trino-client-capabilities": "PARAMETRIC_DATETIME",
    ...(password && { authorization: basicAuthorization(user, password) }),
  };
  return httpClient({ name: "Trino", url, headers, secrets: [password] });
}

/** Behind a proxy Trino gives its inner address, and the password must go to no other than the store's. */
const pathOf = (nextUri: string): string => nextUri.slice(nextUri.indexOf("/v1/statement/"));

/**
 * The protocol expects a client to ask again when a gateway is busy. That is safe for the first request too, since
 * Trino starts a query only when its first page is asked for.
 */
function fetchPage(client: HttpClient, request: HttpRequest): Promise<Page> {
  return retry(() => client.json(Page, request), {
    retries: 3,
    shouldRetry: isOutage,
    delay: (tries, error) =>
      clamp(error instanceof HttpError ? error.retryAfterMs : 0, 100 * 5 ** tries, 2 ** 31 - 1),
    signal: request.signal,
  });
}

/** A failure with a place is about our SQL. Any other may quote a value. */
function describeFailure({ message, errorName }: { message?: string | null; errorName: string }): string {
  if (!message) return errorName;
  const place = /^line \d+:\d+: /.exec(message)?.[0];
  return place ? message.slice(place.length) : quoted(message, errorName);
}

/** Runs a statement to its end. One that is given up, for any reason, is cancelled on the server. */
export async function runStatement(
  config: TrinoConfig,
  sql: string,
  signal: AbortSignal,
): Promise<TrinoResult> {
  const client = clientOf(config);
  const result: TrinoResult = { columns: [], rows: [] };
  let page = await fetchPage(client, { method: "POST", path: "/v1/statement", body: sql, signal });
  try {
    while (true) {
      // A failure arrives with status 200, and would otherwise look like no rows. Its place is in our SQL.
      if (page.error) throw new Error(describeFailure(page.error));
      result.columns = page.columns ?? result.columns;
      if (result.rows.length + (page.data?.length ?? 0) > MOST_ROWS) throw tooManyRows();
      result.rows.push(...(page.data ?? []));
      if (!page.nextUri) break;
      page = await fetchPage(client, { path: pathOf(page.nextUri), signal });
    }
  } catch (error) {
    if (page.nextUri) {
      const path = pathOf(page.nextUri);
      await client.text({ method: "DELETE", path, timeoutMs: CANCEL_TIMEOUT_MS }).catch(() => undefined);
    }
    throw error;
  }
  if (page.stats.state !== "FINISHED") throw new Error(`Trino ended the query as ${page.stats.state}`);
  return result;
}
