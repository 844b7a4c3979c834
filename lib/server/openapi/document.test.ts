import { beforeAll, expect, test } from "vitest";
import type { ApiDocument } from "@/lib/model/api/document";
import { ROUTES } from "@/lib/server/api-routes";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
let document: ApiDocument;
beforeAll(async () => {
  document = await tidegate.api.get("/openapi.json");
});

test("describes each route of the API once, under an id of its own", () => {
  const served = Object.entries(ROUTES)
    .filter(([path]) => !path.startsWith("/api/auth/"))
    .flatMap(([path, handlers]) =>
      Object.keys(handlers).map((method) => `${method} ${path.replace(/\[(\w+)\]/g, "{$1}")}`),
    );
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => ({
      name: `${method.toUpperCase()} ${path}`,
      operationId,
    })),
  );
  expect(described.map(({ name }) => name).sort()).toEqual(
    [...served, "POST /api/v1/lineage", "POST /api/v1/lineage/batch"].sort(),
  );
  expect(new Set(described.map(({ operationId }) => operationId)).size).toBe(described.length);
});

test("every reference leads to a component", () => {
  const references = new Set(JSON.stringify(document).match(/(?<="\$ref":")[^"]+/g));
  expect(references).toContain("#/components/schemas/PublishView");
  const components = Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect([...references].filter((reference) => !components.includes(reference))).toEqual([]);
});

test("takes a route's rule, parameters and body from its declaration", () => {
  expect(document.paths["/api/v1/publishes/{id}/approve"].post).toMatchObject({
    operationId: "postPublishesByIdApprove",
    description: "Needs the approver role.",
    responses: { 503: { headers: { "Retry-After": { schema: { type: "integer" } } } } },
    parameters: [{ name: "id", in: "path", required: true }],
    requestBody: { required: true, content: { "application/json": { schema: { required: ["evidence"] } } } },
  });
  expect(document.components.schemas.PublishView).not.toHaveProperty("additionalProperties");
});
