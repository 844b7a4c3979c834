import type { Server } from "node:http";

const REQUEST_GRACE_MS = 10_000;

/** Takes no new connection, and lets the requests under way finish. */
export async function drain(http: Server): Promise<void> {
  // A client that keeps its connection busy would otherwise hold the server open for ever.
  http.prependListener("request", (_, response) => response.setHeader("connection", "close"));
  const sweep = setInterval(() => http.closeIdleConnections(), 50);
  const deadline = setTimeout(() => http.closeAllConnections(), REQUEST_GRACE_MS);
  await new Promise((resolve) => http.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}
