import { readdirSync, readFileSync } from "node:fs";
import type { RequestListener, ServerResponse } from "node:http";
import { dirname, join, sep } from "node:path";
import { AppError, invalid, notFound } from "@/lib/model/common/errors";
import { truncate } from "@/lib/model/common/text";
import { packageRoot } from "@/lib/platform/paths";

export type ApiRoute = { path: string; file: string; pattern: RegExp; methods: string[] };

const EXPORTED_NAMES = /^export (?:const |async function |function )?(\w+|\{[^}]*\})/gm;
const METHOD = /\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/g;

function toPattern(path: string): RegExp {
  const source = path.replace(/\[\.\.\.(\w+)\]|\[(\w+)\]|\./g, (_, rest?: string, one?: string) => {
    if (rest) return `(?<${rest}>.+)`;
    return one ? `(?<${one}>[^/]+)` : "\\.";
  });
  return new RegExp(`^${source}/?$`);
}

/** Every route file under app/api, with fixed paths before those that have parameters. */
export function listApiRoutes(): ApiRoute[] {
  const folder = join(packageRoot(), "app", "api");
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(`${sep}route.ts`))
    .map((name) => {
      const [path, file] = [`/api/${dirname(name).replaceAll(sep, "/")}`, join(folder, name)];
      const methods = readFileSync(file, "utf8").match(EXPORTED_NAMES)?.join(" ").match(METHOD) ?? [];
      return { path, file, pattern: toPattern(path), methods };
    })
    .sort((a, b) => a.path.split("[").length - b.path.split("[").length);
}

export function sendError(response: ServerResponse, { status, code, message, headers }: AppError): void {
  response
    .writeHead(status, { "content-type": "application/json", "cache-control": "no-store", ...headers })
    .end(JSON.stringify({ error: { code, message } }));
}

function refusal(routes: ApiRoute[], method: string, path: string): AppError | undefined {
  const shown = truncate(path, 200);
  const methods = routes.find(({ pattern }) => pattern.test(path))?.methods;
  if (!methods) return notFound(`The API has no route ${shown}.`);
  if (!methods.includes(method) && !(method === "HEAD" && methods.includes("GET"))) {
    const allow = methods.join(", ");
    return new AppError(405, "method_not_allowed", `${shown} takes ${allow}, not ${method}.`, { allow });
  }
  try {
    decodeURIComponent(path);
    return undefined;
  } catch {
    return invalid(`The path ${shown} has broken percent-encoding. Write a % as %25.`);
  }
}

/** Next answers an unknown API path with a web page, and a wrong method with no body at all. */
export function withApiErrors(app: RequestListener): RequestListener {
  const routes = listApiRoutes();
  return (request, response) => {
    const [path = ""] = (request.url ?? "").split("?");
    const error = /^\/api(\/|$)/.test(path) && refusal(routes, request.method ?? "GET", path);
    if (error) sendError(response, error);
    else app(request, response);
  };
}
