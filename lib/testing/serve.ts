import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export type Served = { url: string; stop(): void };

/** An HTTP server on loopback. A handler that throws cuts its connection. */
export async function serve(
  handle: (request: IncomingMessage, body: Buffer<ArrayBuffer>, response: ServerResponse) => Promise<unknown>,
): Promise<Served> {
  const server = createServer((request, response) => {
    buffer(request)
      .then((body) => handle(request, Buffer.from(body), response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
