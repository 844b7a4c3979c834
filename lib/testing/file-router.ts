import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import type { RouteHandler } from "@/lib/access/route";
import { type ApiRoute, listApiRoutes, withApiErrors } from "@/lib/server/api-routes";

export type RouteFile = ApiRoute & { load(): Promise<Record<string, RouteHandler | undefined>> };

export type LoadRoute = (route: ApiRoute) => ReturnType<RouteFile["load"]>;

const fromSource: LoadRoute = ({ file }) => import(/* @vite-ignore */ pathToFileURL(file).href);

export function listRoutes(load = fromSource): RouteFile[] {
  return listApiRoutes().map((route) => ({ ...route, load: () => load(route) }));
}

function matchParams(pattern: RegExp, pathname: string): Record<string, string> | undefined {
  const match = pattern.exec(pathname);
  if (!match) return undefined;
  return Object.fromEntries(
    Object.entries(match.groups ?? {}).map(([key, raw]) => [key, decodeURIComponent(raw)]),
  );
}

function toRequest(incoming: IncomingMessage): Request {
  const { method = "GET", headers, url } = incoming;
  const body = method === "GET" || method === "HEAD" ? undefined : Readable.toWeb(incoming);
  return new Request(`http://${headers.host}${url}`, {
    method,
    headers,
    body,
    duplex: "half",
  } as RequestInit);
}

async function send(response: Response, outgoing: ServerResponse): Promise<void> {
  for (const [name, value] of response.headers) outgoing.appendHeader(name, value);
  outgoing.writeHead(response.status).end(Buffer.from(await response.arrayBuffer()));
}

/** Serves the API's route files as Next would, so that a test needs no build. */
export function fileRouter(loadRoute?: LoadRoute): RequestListener {
  const routes = listRoutes(loadRoute);
  const answer = async (request: Request): Promise<Response> => {
    for (const { pattern, load } of routes) {
      const params = matchParams(pattern, new URL(request.url).pathname);
      if (!params) continue;
      const handler = (await load())[request.method];
      return handler?.(request, { params: Promise.resolve(params) }) ?? new Response(null, { status: 405 });
    }
    return new Response(null, { status: 404 });
  };
  return withApiErrors((incoming, outgoing) => {
    answer(toRequest(incoming))
      .catch((error: unknown) => new Response(String(error), { status: 500 }))
      .then((response) => send(response, outgoing));
  });
}
