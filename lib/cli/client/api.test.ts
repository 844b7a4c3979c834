import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Api } from "./api";

/** A client of a server that gives these answers in turn. */
async function apiAnswering(...answers) {
  const server = createServer((_, response) => answers.shift()(response)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return new Api({ TIDEGATE_URL: `http://127.0.0.1:${server.address().port}/`, TIDEGATE_TOKEN: "t" });
}
const answer = (status, body) => (response) => response.writeHead(status).end(body);

test("a call is repeated after a 503 and a dropped connection", async () => {
  const api = await apiAnswering(answer(503), (response) => response.destroy(), answer(200, '{"id":"a"}'));
  expect(await api.post("/x")).toEqual({ id: "a" });
});

const busy = (seconds) => (response) =>
  response
    .writeHead(503, { "retry-after": seconds })
    .end('{"error":{"code":"unavailable","message":"Busy."}}');

test("a call is not sent again sooner than Retry-After asks, even if that means never", async () => {
  const api = await apiAnswering(busy(3600), answer(200, "{}"));
  await expect(api.get("/x")).rejects.toMatchObject({ status: 503, message: "Busy." });
});

test("a download is asked for again after a 503", async () => {
  const file = (response) => response.writeHead(200, { "content-disposition": "attachment" }).end("rows");
  const api = await apiAnswering(busy(0), file);
  expect(await text(await api.download("/x"))).toBe("rows");
});

test("a refusal is not repeated, and keeps the server's words", async () => {
  const api = await apiAnswering(answer(409, '{"error":{"code":"state","message":"It is blocked."}}'));
  await expect(api.post("/x")).rejects.toMatchObject({ status: 409, message: "It is blocked." });
});

test("a server that is not Tidegate is named as such", async () => {
  const api = await apiAnswering(answer(200, "<html>"));
  await expect(api.get("/x")).rejects.toThrow("Check TIDEGATE_URL");
});

test.each([
  [{ TIDEGATE_URL: "localhost:4700", TIDEGATE_TOKEN: "t" }, "TIDEGATE_URL must be an address"],
  [{}, "TIDEGATE_TOKEN is not set"],
])("a wrong setting is named: %o", (env, message) => {
  expect(() => new Api(env)).toThrow(message);
});
