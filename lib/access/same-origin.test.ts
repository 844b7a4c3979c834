import { afterEach, expect, test, vi } from "vitest";
import { requireSameOrigin } from "./same-origin";

afterEach(() => vi.unstubAllEnvs());

function send(headers: Record<string, string>, method = "POST") {
  vi.stubEnv("TIDEGATE_PUBLIC_URL", "https://gate.example");
  return () => requireSameOrigin(new Request("http://127.0.0.1:4700/api/v1/tokens", { method, headers }));
}

test.each([
  ["our own page", { "sec-fetch-site": "same-origin" }],
  ["localhost", { origin: "http://localhost:4700", host: "localhost:4700" }],
  ["127.0.0.1", { origin: "http://127.0.0.1:4700", host: "127.0.0.1:4700" }],
  [
    "the public address, through a proxy that rewrites Host",
    { origin: "https://gate.example", host: "app:4700" },
  ],
  ["a program that is no browser", {}],
])("a change from %s is let through", (_, headers) => expect(send(headers)).not.toThrow());

test.each([
  ["another site", { "sec-fetch-site": "cross-site" }],
  ["a sibling host", { "sec-fetch-site": "same-site" }],
  ["another port", { origin: "http://localhost:3000", host: "localhost:4700" }],
  ["a sandboxed frame", { origin: "null", host: "localhost:4700" }],
])("a change from %s is refused, and a read is not", (_, headers) => {
  expect(send(headers)).toThrow(/another site/);
  expect(send(headers, "GET")).not.toThrow();
});
