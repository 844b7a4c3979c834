import { migrate } from "@/lib/platform/db/migrate";

const FIRST_MIGRATION_AFTER = { "0.1.0": "0017_verified_tls" };

/** Gives an empty database the tables that a release had. */
export async function migrateAsOf(release: keyof typeof FIRST_MIGRATION_AFTER, url: string): Promise<void> {
  const reached = new Error("reached");
  await migrate(url, { [FIRST_MIGRATION_AFTER[release]]: () => Promise.reject(reached) }).catch(
    (error: unknown) => error === reached || Promise.reject(error),
  );
}
