import type { z } from "zod";
import { errorResponse, jsonResponse } from "@/lib/platform/http";
import { validate } from "@/lib/platform/validate";
import { type RouteHandler, readJson } from "./route";
import { requireSameOrigin } from "./same-origin";

export type PublicRouteSpec<Body = unknown, Result = unknown> = {
  summary: string;
  body?: z.ZodType<Body>;
  returns: z.ZodType<Result>;
};

/** `route()` for the few calls that come before sign-in, or bring a secret of their own. Each must also be listed in rules.test.ts. */
export function publicRoute<Body = undefined, Result = unknown>(
  spec: PublicRouteSpec<Body, Result>,
  handler: (input: { body: Body; request: Request; path: unknown }) => Promise<NoInfer<Result> | Response>,
): RouteHandler & { publicSpec: PublicRouteSpec<Body, Result> } {
  const serve: RouteHandler = async (request, context) => {
    try {
      requireSameOrigin(request);
      const body = (spec.body && validate(spec.body, await readJson(request), "The body")) as Body;
      const outcome = await handler({ body, request, path: await context.params });
      return outcome instanceof Response ? outcome : jsonResponse(200, spec.returns.parse(outcome));
    } catch (error) {
      return errorResponse(error);
    }
  };
  return Object.assign(serve, { publicSpec: spec });
}
