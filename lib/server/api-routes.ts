import { z } from "zod";
import { type RouteHandler, route } from "@/lib/access/route";
import { MODEL_FILES, ROUTE_FILES } from "@/lib/generated/api-modules";
import { describeApi } from "./openapi/document";

/** Each route's handlers by method, under a path such as `/api/v1/publishes/[id]`. */
export const ROUTES: Record<string, Record<string, RouteHandler>> = {
  ...ROUTE_FILES,
  "/api/v1/openapi.json": {
    GET: route(
      {
        summary: "Describe this API, as OpenAPI 3.1",
        role: "viewer",
        token: "any",
        returns: z.looseObject({}),
      },
      async () => describeApi(ROUTES, MODEL_FILES),
    ),
  },
};
