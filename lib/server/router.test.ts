import { Agent, METHODS, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { withTidegate } from "@/lib/testing/tidegate";
import { ROUTES } from "./api-routes";

const tidegate = withTidegate();

test("an unknown path gets the API's error shape", async () => {
  expect(await tidegate.api.call("GET", "/nothing?x=1")).toMatchObject({
    status: 404,
    body: { error: { code: "not_found", message: "The API has no route /api/v1/nothing." } },
  });
});

test("a wrong method is told the right ones", async () => {
  const response = await fetch(`${tidegate.url}/api/health`, { method: "DELETE" });
  expect([response.status, response.headers.get("allow")]).toEqual([405, "GET"]);
  expect(await response.json()).toMatchObject({ error: { code: "method_not_allowed" } });
});

test("broken percent-encoding is the caller's mistake", async () => {
  expect((await tidegate.api.call("DELETE", "/tokens/100%")).status).toBe(400);
});

test("a route file exports nothing but methods", () => {
  const names = Object.values(ROUTES).flatMap(Object.keys);
  expect(names.filter((name) => !METHODS.includes(name))).toEqual([]);
});

test("HEAD is answered as GET is, without the body", async () => {
  const response = await fetch(`${tidegate.url}/api/health`, { method: "HEAD" });
  expect([response.status, await response.text()]).toEqual([200, ""]);
});

test("a body that nobody reads leaves its connection fit for the next call", async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const send = (path, token) =>
    new Promise((resolve, reject) => {
      const options = { agent, method: "POST", headers: { authorization: `Bearer ${token}` } };
      request(`${tidegate.url}/api/v1${path}`, options, (reply) => resolve(reply.resume().statusCode))
        .on("error", reject)
        .end(Buffer.alloc(1_000_000, " "));
    });
  expect(await send("/tokens", "wrong")).toBe(401);
  expect(await send("/nothing", ADMIN_TOKEN)).toBe(404);
  expect(await send("/lineage/rebuild", ADMIN_TOKEN)).toBeLessThan(300);
  expect(await send("/tokens", "wrong")).toBe(401);
});

test("a large reply is compressed, and a small one is not", async () => {
  const encodingOf = async (path) => (await tidegate.api.call("GET", path)).headers.get("content-encoding");
  expect([await encodingOf("/openapi.json"), await encodingOf("/me")]).toEqual(["gzip", null]);
});
