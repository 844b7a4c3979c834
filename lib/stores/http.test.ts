import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { type HttpError, type HttpServer, httpClient, Int64, path } from "./http";
import { isOutage } from "./outage";

async function serve(listener: RequestListener, settings: Partial<HttpServer> = {}) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => new Promise((done) => server.close(done).closeAllConnections());
  onTestFinished(async () => void (await close()));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { client: httpClient({ name: "The lake", url, ...settings }), close };
}

const failure = (work: Promise<unknown>): Promise<HttpError> =>
  work.then(
    () => expect.unreachable(),
    (error) => error,
  );

describe("the client for stores' APIs", () => {
  it("keeps every digit of a 63-bit id, both ways", async () => {
    const { client } = await serve((request, response) => request.pipe(response));
    const request = { method: "POST", path: "/", json: { id: 9223372036854775807n, small: 7 } } as const;
    expect(await client.text(request)).toBe('{"id":9223372036854775807,"small":7}');
    expect(await client.json(z.object({ id: Int64, small: Int64 }), request)).toEqual({
      id: "9223372036854775807",
      small: "7",
    });
  });

  it("keeps a name in one segment of the path", async () => {
    const { client } = await serve((request, response) => response.end(request.url));
    const request = { path: path`/refs/${"a/b?c"}`, query: { after: "x&y", none: undefined } };
    expect(await client.text(request)).toBe("/refs/a%2Fb%3Fc?after=x%26y");
    expect(() => path`/refs/${".."}`).toThrow("cannot be used as a name");
  });

  it.each<[string, RequestListener, string, RegExp]>([
    ["a 409", (_, response) => response.writeHead(409).end('{"message":"moved"}'), "refused", /409.*: moved/],
    ["a redirect", (_, response) => response.writeHead(307, { location: "/b" }).end(), "refused", /redirect/],
    ["a 503", (_, response) => response.writeHead(503).end(), "unknown", /503/],
    ["a cut connection", (request) => request.socket.destroy(), "unknown", /did not complete/],
    ["a long reply", (_, response) => response.end("1".repeat(101)), "unknown", /longer than 100/],
    ["a page of HTML", (_, response) => response.end("<html>"), "unknown", /not JSON/],
    ["a wrong shape", (_, response) => response.end('{"id":"x"}'), "unknown", /at `id`/],
  ])("tells what became of a request after %s", async (_, listener, fate, message) => {
    const { client } = await serve(listener);
    const error = await failure(client.json(z.object({ id: Int64 }), { path: "/a", maxBytes: 100 }));
    expect(error).toMatchObject({ fate, message: expect.stringMatching(message) });
  });

  it("calls a timeout unknown, and a refused connection unsent", async () => {
    const silent = await serve((_, response) => response.write("{"), { timeoutMs: 50 });
    expect(await failure(silent.client.text({ path: "/" }))).toMatchObject({
      fate: "unknown",
      isUnanswered: true,
    });
    const closed = await serve(() => undefined);
    await closed.close();
    expect(await failure(closed.client.text({ path: "/" }))).toMatchObject({
      fate: "unsent",
      isUnanswered: true,
    });
  });

  it.each<[string, RequestListener, boolean]>([
    ["a 503", (_, response) => response.writeHead(503).end(), true],
    ["a cut connection", (request) => request.socket.destroy(), true],
    ["a 500", (_, response) => response.writeHead(500).end(), false],
    ["a long reply", (_, response) => response.end("1".repeat(101)), false],
  ])("tells whether %s is an outage, which an audit waits out", async (_, listener, expected) => {
    const { client } = await serve(listener);
    expect(isOutage(await failure(client.text({ path: "/", maxBytes: 100 })))).toBe(expected);
  });

  it("strikes secrets from what a server says", async () => {
    const { client } = await serve(
      (request, response) => response.writeHead(401).end(`${request.headers.authorization} hunter2`),
      { headers: { authorization: "Bearer t0ken" }, secrets: ["hunter2"] },
    );
    expect(await failure(client.text({ path: "/" }))).toMatchObject({
      message: "The lake answered 401 to GET /: Bearer *** ***",
      body: "Bearer *** ***",
    });
    const broken = await failure(client.text({ path: "/", headers: { authorization: "sec\nret" } }));
    expect(broken).toMatchObject({ fate: "unsent", message: expect.not.stringContaining("ret") });
  });
});
