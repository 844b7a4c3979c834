import { existsSync } from "node:fs";
import { join } from "node:path";
import { homeFolder, keptSecret } from "@/lib/platform/home";
import { visitPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { canDecrypt } from "@/lib/platform/secrets";
import { backUp } from "@/lib/upkeep/backups/backup";
import { type Manifest, readBackup } from "@/lib/upkeep/backups/folder";
import { refuseNewerBackup, restore } from "@/lib/upkeep/backups/restore";
import { openDatabase } from "./database";

/** The secret that `serve` would use here, and where it comes from. None is generated. */
function secretInUse(home: string): { value: string; source: string } | undefined {
  const { TIDEGATE_SECRET } = process.env;
  if (TIDEGATE_SECRET) return { value: TIDEGATE_SECRET, source: "TIDEGATE_SECRET" };
  const source = join(home, "secret");
  return existsSync(source) ? { value: keptSecret(home, "secret"), source } : undefined;
}

export async function backUpHere(folder: string, withSecret: boolean): Promise<Manifest> {
  const home = homeFolder();
  const database = await (process.env.DATABASE_URL ? openDatabase : visitPrivatePostgres)(home);
  try {
    const secret = withSecret ? secretInUse(home)?.value : undefined;
    if (withSecret && !secret) {
      throw new Error(
        `There is no secret in ${home}. Set TIDEGATE_SECRET or TIDEGATE_HOME as the server has it, or add --no-secret.`,
      );
    }
    return await backUp(folder, { databaseUrl: database.url, secret });
  } finally {
    await database.stop();
  }
}

/** Sees to it that the next start has the backup's secret. One that is in use is never replaced. */
function adoptSecret(home: string, secret: string | undefined, { encryptedSample }: Manifest): void {
  const own = secretInUse(home);
  if (!own && secret) return void keptSecret(home, "secret", secret);
  if (!own) {
    throw new Error(
      "Nothing was restored: this backup holds no secret. Set TIDEGATE_SECRET to the one that it had.",
    );
  }
  if (secret && own.value !== secret) {
    const wayOut = own.source === "TIDEGATE_SECRET" ? "Unset it" : "Set TIDEGATE_HOME to a new folder";
    throw new Error(
      `Nothing was restored: ${own.source} is not the backup's secret. ${wayOut}, or set TIDEGATE_SECRET to the backup's.`,
    );
  }
  // Only a warning: a backup whose secret is lost is still worth restoring.
  if (encryptedSample && !canDecrypt(encryptedSample, own.value)) {
    console.error(
      `${own.source} does not decrypt the backup's passwords. Serve with the secret that it had, or save each store and alert destination again.`,
    );
  }
}

export async function restoreHere(folder: string, upToDate?: boolean): Promise<Manifest> {
  const backup = readBackup(folder);
  refuseNewerBackup(backup.manifest);
  const home = homeFolder();
  adoptSecret(home, backup.secret, backup.manifest);
  const database = await openDatabase(home);
  await restore(backup, { databaseUrl: database.url, upToDate }).finally(database.stop);
  return backup.manifest;
}
