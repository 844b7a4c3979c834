import type { RequestListener } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { issueFirstAdminLink } from "@/lib/access/links";
import { oidcSettings } from "@/lib/access/oidc/settings";
import { unavailable } from "@/lib/model/common/errors";
import { homeFolder, keptSecret } from "@/lib/platform/home";
import { sendError } from "@/lib/platform/http/replies";
import { openDatabase } from "./database";
import { loadDemo } from "./demo";
import { loadPages } from "./pages";
import { router } from "./router";
import { startServer } from "./server";
import { checkSecret, checkSettings, localUrl } from "./settings.mjs";

/** Under the 30 s after which most supervisors kill. A job that is cut off is taken up again. */
const DRAIN_MS = 25_000;

export type ServeOptions = { demo?: boolean; pages?: boolean };

function stopRequested(): Promise<unknown> {
  // The listeners stay: Ctrl-C arrives twice under npm, and the second must not cut the drain short.
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, resolve);
  });
}

function generatedSecret(home: string): string {
  const secret = keptSecret(home, "secret");
  checkSecret(secret, join(home, "secret"));
  return secret;
}

function unhealthyUntil(isReady: () => boolean, app: RequestListener): RequestListener {
  return (request, response) => {
    if (isReady() || !request.url?.startsWith("/api/health")) app(request, response);
    else sendError(response, unavailable("Tidegate is still starting."));
  };
}

export async function serve({ demo, pages = true }: ServeOptions = {}): Promise<never> {
  const { env } = process;
  const address = await checkSettings(env);
  // Read here only so that a mistake stops the start.
  oidcSettings(env);
  // On a large machine, V8 would let the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=60");
  // Optimising the WebAssembly of Prisma and of the SQL parser takes seconds, and 150 MB that are never given back.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  const home = homeFolder();
  env.TIDEGATE_SECRET ||= generatedSecret(home);
  env.TIDEGATE_PUBLIC_URL ||= localUrl(address);

  const stopping = stopRequested();
  const database = await openDatabase(home);
  env.DATABASE_URL = database.url;
  try {
    console.error("Starting the server and the worker…");
    let ready = false;
    const dashboard = pages ? await loadPages(address.host, address.port) : undefined;
    const app = unhealthyUntil(() => ready, router(dashboard));
    // A start may wait long for another's migration. One that is cut off changes nothing.
    const server = await Promise.race([startServer({ ...address, app }), stopping.then(() => undefined)]);
    try {
      if (server && (!demo || (await loadDemo(server.url, stopping)))) {
        const adminLink = await issueFirstAdminLink();
        if (adminLink) console.log(`Create the first admin with this one-time link: ${adminLink}`);
        ready = true;
        console.log(`Tidegate is ready at ${server.url}`);
      }

      await stopping;
      console.error("Stopping…");
    } finally {
      await Promise.race([server?.stop(), sleep(DRAIN_MS)]);
    }
  } finally {
    await database.stop();
  }
  process.exit(0);
}
