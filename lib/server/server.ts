import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { startLineage } from "@/lib/lineage/service";
import { config } from "@/lib/platform/config";
import { closeDatabase } from "@/lib/platform/db/client";
import { listen } from "@/lib/platform/events";
import { startOutbox } from "@/lib/reliability/alerts/outbox";
import { upgradeDatabase } from "@/lib/upkeep/upgrades/upgrade";
import { startBackground } from "./background";
import { drain } from "./drain";
import { LISTENERS } from "./listeners";
import { withSecurityHeaders } from "./security-headers";
import { localUrl } from "./settings.mjs";

export type ServerOptions = {
  host: string;
  port: number;
  /** Answers every request but those of ingest. */
  app: RequestListener;
};

export type Server = { url: string; stop(): Promise<void> };

export async function startServer({ host, port, app }: ServerOptions): Promise<Server> {
  listen(LISTENERS);
  await upgradeDatabase(config.databaseUrl);
  const background = await startBackground();
  const outbox = startOutbox();
  const lineage = startLineage();

  const http = createServer(lineage.before(withSecurityHeaders(app)));
  // Longer than a proxy or a client keeps an idle connection, so that they close it first.
  http.keepAliveTimeout = 65_000;
  await once(http.listen(port, host), "listening");
  const url = localUrl({ host, port: (http.address() as AddressInfo).port });
  process.env.TIDEGATE_PUBLIC_URL ||= url;

  return {
    url,
    async stop() {
      await drain(http);
      await Promise.all([background.stop(), outbox.stop(), lineage.stop()]);
      await closeDatabase();
    },
  };
}
