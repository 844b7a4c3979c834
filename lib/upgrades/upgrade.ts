import { migrate, type Rewrites } from "@/lib/platform/migrate";

const REWRITES: Rewrites = {};

/** Brings a database of any release up to this one. */
export function upgradeDatabase(databaseUrl: string): Promise<string[]> {
  return migrate(databaseUrl, REWRITES);
}
