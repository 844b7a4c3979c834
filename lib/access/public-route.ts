import type { z } from "zod";
import { validate } from "@/lib/model/common/validate";
import { errorResponse, jsonResponse } from "@/lib/platform/http/replies";
import { WaitingLine } from "@/lib/platform/http/waiting-line";
import { type RouteHandler, readJson } from "./route";
import { requireSameOrigin } from "./same-origin";

/** Anyone can send these bodies, and they are read before they have a turn. */
const MAX_BODY_BYTES = 16 * 1024;
/** Each route has its own, so that a flood of sign-ins delays neither the health check nor a store's hook. */
const CAPACITY = { atOnce: 4, waiting: 100 };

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
  const line = new WaitingLine("calls of this route", CAPACITY);
  const serve: RouteHandler = async (request, path) => {
    try {
      requireSameOrigin(request);
      const body = (spec.body &&
        validate(spec.body, await readJson(request, MAX_BODY_BYTES), "The body")) as Body;
      const endTurn = await line.take(request.signal);
      const outcome = await handler({ body, request, path }).finally(endTurn);
      return outcome instanceof Response ? outcome : jsonResponse(200, spec.returns.parse(outcome));
    } catch (error) {
      return errorResponse(error);
    }
  };
  return Object.assign(serve, { publicSpec: spec });
}
