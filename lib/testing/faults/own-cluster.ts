import { join } from "node:path";
import { newId } from "@/lib/platform/ids";
import { prepareDataFolder, SUPERUSER } from "@/lib/platform/private-postgres/data-folder";
import { runAs } from "@/lib/platform/private-postgres/owner";
import { findRunning, startPostmaster } from "@/lib/platform/private-postgres/postmaster";
import { createHome, removeHome } from "../home";

/** A Postgres with fsync on, which a test may stop and start. */
export type OwnCluster = {
  url: string;
  /** `immediate` is a crash: nothing is flushed, and the next start replays the log. */
  stop(mode: "fast" | "immediate"): Promise<void>;
  start(): Promise<unknown>;
  remove(): Promise<void>;
};

export async function startOwnCluster(home = createHome()): Promise<OwnCluster> {
  const password = newId();
  const folder = await prepareDataFolder(home, password);
  const start = () => startPostmaster(folder, join(home, "postgres-port"), { max_connections: "200" });
  const stop: OwnCluster["stop"] = async (mode) => {
    await runAs(folder.owner, join(folder.bin, "pg_ctl"), ["-D", folder.data, "-m", mode, "stop"]).catch(
      (error: unknown) => findRunning(folder) && Promise.reject(error),
    );
  };
  return {
    url: `postgresql://${SUPERUSER}:${password}@127.0.0.1:${await start()}/postgres`,
    stop,
    start,
    remove: () => stop("immediate").then(() => removeHome(home)),
  };
}
