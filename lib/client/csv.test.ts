import { afterEach, expect, test, vi } from "vitest";
import { gridOf } from "./csv";
import { EXPORT_LIMIT, readAllPages } from "./http";

afterEach(() => vi.unstubAllGlobals());

test("records become columns of exact values, whichever row has the field", () => {
  const records = [
    { name: "a", run: null, tags: [], seconds: 10_799.5 },
    { name: "b", run: { state: "failed", job: { id: 1 } }, tags: ["x", "y"], recent: [{ key: "k" }] },
  ];
  expect(gridOf(records)).toEqual({
    header: ["name", "tags", "seconds", "run.state", "run.job.id", "recent"],
    rows: [
      ["a", "", 10_799.5, undefined, undefined, undefined],
      ["b", "x, y", undefined, "failed", 1, '[{"key":"k"}]'],
    ],
  });
});

test.each([
  [1201, 1201, false],
  [EXPORT_LIMIT, EXPORT_LIMIT, false],
  [EXPORT_LIMIT + 1, EXPORT_LIMIT, true],
])("of a list of %i, an export reads %i with its filter", async (total, read, truncated) => {
  vi.stubGlobal("fetch", async (path: string) => {
    const query = new URL(path, "http://tidegate.test").searchParams;
    const from = Number(query.get("cursor"));
    const to = Math.min(from + Number(query.get("limit")), total);
    const items = Array.from({ length: to - from }, (_, index) => `${query.get("state")} ${from + index}`);
    return Response.json({ items, next: to < total ? String(to) : null });
  });
  expect(await readAllPages("/things", { state: "open", limit: 20 })).toEqual({
    items: Array.from({ length: read }, (_, index) => `open ${index}`),
    truncated,
  });
});
