import { startPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { createHome, removeHome } from "./home";

const THROWAWAY = { fsync: "off", full_page_writes: "off", max_connections: "500" };

/** The global set-up of both test runners: a temporary cluster, unless one is named. Gives its clean-up. */
export default async function startTestCluster(): Promise<() => Promise<void>> {
  if (process.env.TIDEGATE_TEST_DATABASE_URL) return async () => undefined;
  const home = createHome();
  const postgres = await startPrivatePostgres(home, THROWAWAY).catch((error: unknown) => {
    removeHome(home);
    throw error;
  });
  process.env.TIDEGATE_TEST_DATABASE_URL = postgres.url;
  return async () => {
    await postgres.stop();
    removeHome(home);
  };
}
