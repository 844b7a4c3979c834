import { join } from "node:path";
import { startPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { checkSettings, localUrl } from "@/lib/server/settings.mjs";
import { root, run, signalChildren } from "./steps/step.mjs";

// Two processes, so that a restart of the API costs neither Next's compiled pages nor Postgres's start.
const host = "127.0.0.1";
const pages = await checkSettings({ PORT: process.env.PORT });
const api = await checkSettings({ PORT: "0" });

// Never the database in DATABASE_URL: a migration that is half written must not reach a real one.
const home = join(root, ".cache", "dev");
const postgres = await startPrivatePostgres(home);

const stop = (): void => signalChildren("SIGTERM");
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);

const watch = ["watch", "--clear-screen=false", "--include=app/api", "--import=./scripts/generate.mjs"];
const servers = [
  run(process.execPath, ["node_modules/tsx/dist/cli.mjs", ...watch, "lib/server/api-only.ts", "--demo"], {
    env: {
      HOST: host,
      PORT: String(api.port),
      DATABASE_URL: postgres.url,
      TIDEGATE_HOME: home,
      TIDEGATE_PUBLIC_URL: localUrl(pages),
    },
  }),
  run(process.execPath, ["node_modules/next/dist/bin/next", "dev", "-H", host, "-p", String(pages.port)], {
    env: { NEXT_TELEMETRY_DISABLED: "1", TIDEGATE_DEV_API: localUrl(api) },
  }),
];
await Promise.allSettled(servers.map((server) => server.finally(stop)));
await postgres.stop();
