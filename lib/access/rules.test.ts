import { beforeAll, describe, expect, test } from "vitest";
import { db } from "@/lib/platform/db";
import { listRoutes } from "@/lib/testing/file-router";
import { createPerson, createPipelineToken } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";
import { ROLES } from "./actor";
import type { RouteSpec } from "./route";

/** Every call that needs no sign-in. */
const PUBLIC = [
  "GET /api/health",
  "GET /api/v1/setup",
  "POST /api/auth/sign-in/email",
  "POST /api/auth/sign-out",
  "POST /api/v1/setup",
  "POST /api/v1/setup/inspect",
  "POST /api/v1/stores/[name]/hook",
];

/** What a pipeline must never do for itself, whatever a route declares. */
const PEOPLE_ONLY =
  /\/(users|tokens|stores|approve|reject|waivers|rollback|skip|adopt|eject)(\/|$)|^(PUT|PATCH|DELETE) \/api\/v1\/pipelines\/\[name\](\/watermarks)?$/;

/** These change nothing: they take a body because their question is too long for an address. */
const READS_BY_POST = ["POST /api/v1/graph/status", "POST /api/v1/impact"];

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

type Call = { name: string; method: string; path: string; spec?: RouteSpec };

const calls: Call[] = [];
for (const { path, load } of listRoutes()) {
  const handlers = await load();
  for (const method of METHODS.filter((candidate) => candidate in handlers)) {
    const { spec } = handlers[method] as { spec?: RouteSpec };
    calls.push({ name: `${method} ${path}`, method, path, spec });
  }
}
const guarded = calls.filter((call): call is Required<Call> => call.spec !== undefined);

test("every route declares who may call it, but for the listed public ones", () => {
  expect(
    calls
      .filter(({ spec }) => !spec)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(PUBLIC);
});

test("no route lets a pipeline token decide, or change a definition", () => {
  expect(
    guarded.filter(({ name, spec }) => spec.token && PEOPLE_ONLY.test(name)).map(({ name }) => name),
  ).toEqual([]);
});

test("no route lets a viewer change anything", () => {
  const writes = guarded.filter(({ name, method }) => method !== "GET" && !READS_BY_POST.includes(name));
  expect(writes.filter(({ spec }) => spec.role === "viewer").map(({ name }) => name)).toEqual([]);
});

/** Just enough of a pipeline and a publish, both named `id`, for a route to learn whose they are. */
async function createOwned(id: string): Promise<void> {
  await db().pipeline.create({ data: { name: id, definition: {}, revision: 1 } });
  const place = { storeName: "none", target: "none", branch: "none", base: 0, revision: 1 };
  await db().publish.create({
    data: { id, pipelineName: id, key: "1", attempt: 1, state: "rejected", openedBy: "test", ...place },
  });
}

describe("each route enforces its rule", () => {
  const tidegate = withTidegate();
  const callers: Record<string, Record<string, string>> = { anonymous: {} };

  beforeAll(async () => {
    for (const role of ROLES) callers[role] = { cookie: (await createPerson(tidegate.url, role)).cookie };
    callers.token = {
      authorization: `Bearer ${(await createPipelineToken(tidegate.url, ["another"])).token}`,
    };
  });

  async function statusOf({ method, path }: Call, caller: string, id = "1"): Promise<number> {
    const url = tidegate.url + path.replace(/\[.+?\]/g, id);
    const response = await fetch(url, { method, headers: callers[caller] });
    await response.body?.cancel();
    return response.status;
  }

  test.each(guarded)("$name", async (call) => {
    const { role, token } = call.spec;
    const expectStatus = async (caller: string, statuses: number[]) =>
      expect(statuses, `as ${caller}`).toContain(await statusOf(call, caller));
    // The calls have no body and name things that do not exist, so one that is let in may still fail.
    const letIn = [200, 201, 202, 204, 400, 404, 409];

    await expectStatus("anonymous", [401]);
    for (const held of ROLES)
      await expectStatus(held, ROLES.indexOf(held) >= ROLES.indexOf(role) ? letIn : [403]);
    if (typeof token !== "function") await expectStatus("token", token ? letIn : [403]);
  });

  // The server answers these itself, so they are not in the route list.
  test.each(["/api/v1/lineage", "/api/v1/lineage/batch"])("POST %s", async (path) => {
    const call = { name: path, method: "POST", path };
    const statuses = await Promise.all(
      ["anonymous", "viewer", "token"].map((caller) => statusOf(call, caller)),
    );
    expect(statuses).toEqual([401, 401, 400]);
  });

  test("a token is refused on the pipelines and publishes of another", async () => {
    await createOwned("2");
    for (const call of guarded.filter(({ spec }) => spec.token !== "any")) {
      expect(await statusOf(call, "token", "2"), call.name).toBe(403);
    }
  });
});
