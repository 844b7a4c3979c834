import { METHODS } from "node:http";
import { expect, test } from "vitest";
import { listRoutes } from "@/lib/testing/file-router";
import { withTidegate } from "@/lib/testing/tidegate";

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

test("the methods read from each route file are the ones that it exports", async () => {
  for (const { path, methods, load } of listRoutes()) {
    const exported = Object.keys(await load()).filter((name) => METHODS.includes(name));
    expect(methods.toSorted(), path).toEqual(exported.toSorted());
  }
});
