import type { RequestListener } from "node:http";
import { log } from "@/lib/platform/log";
import { packageRoot } from "@/lib/platform/paths";

/** Next's built pages, as a handler for our own server. */
export async function loadPages(hostname: string, port: number): Promise<RequestListener> {
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  const app = next({ dev: false, dir: packageRoot(), hostname, port });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => {
    handle(request, response).catch((err: unknown) => {
      log.error({ err }, "request failed");
      response.destroy();
    });
  };
}
