import { readdirSync } from "node:fs";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { dirname, join, sep } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import type { RouteHandler } from "@/lib/access/route";
import { packageRoot } from "@/lib/platform/paths";

export type RouteFile = { path: string; load(): Promise<Record<string, RouteHandler | undefined>> };

/** Every `app/api/**\/route.ts`, with fixed paths before those that have parameters. */
export function listRoutes(): RouteFile[] {
  const folder = join(packageRoot(), "app", "api");
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(`${sep}route.ts`))
    .map((file) => ({
      path: `/api/${dirname(file).replaceAll(sep, "/")}`,
      load: () => import(/* @vite-ignore */ pathToFileURL(join(folder, file)).href),
    }))
    .sort((a, b) => a.path.split("[").length - b.path.split("[").length);
}

function matchParams(template: string, pathname: string): Record<string, string> | undefined {
  const pattern = template.replace(/\[\.\.\.(\w+)\]/g, "(?<$1>.+)").replace(/\[(\w+)\]/g, "(?<$1>[^/]+)");
  const match = new RegExp(`^${pattern}$`).exec(pathname);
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
export function fileRouter(): RequestListener {
  const routes = listRoutes();
  const answer = async (request: Request): Promise<Response> => {
    for (const { path, load } of routes) {
      const params = matchParams(path, new URL(request.url).pathname);
      if (!params) continue;
      const handler = (await load())[request.method];
      return handler?.(request, { params: Promise.resolve(params) }) ?? new Response(null, { status: 405 });
    }
    return new Response(null, { status: 404 });
  };
  return (incoming, outgoing) => {
    answer(toRequest(incoming))
      .catch((error: unknown) => new Response(String(error), { status: 500 }))
      .then((response) => send(response, outgoing));
  };
}
