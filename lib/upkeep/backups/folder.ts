import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { decodeText } from "@/lib/model/common/text";
import { validate } from "@/lib/model/common/validate";
import { parseJson } from "@/lib/platform/json";

/** What a backup's folder holds. The dump is pg_dump's custom format, so Postgres's own tools read it too. */
export const filesOf = (folder: string) => ({
  manifest: join(folder, "backup.json"),
  dump: join(folder, "database.dump"),
  secret: join(folder, "secret"),
});

export const Manifest = z.object({
  /** From just before the dump began, so that everything earlier is in it. */
  takenAt: z.iso.datetime(),
  tidegateVersion: z.string(),
  /** The major version of the pg_dump that wrote it. An older pg_restore cannot read it. */
  pgDumpVersion: z.number().int(),
  migrations: z.array(z.string()),
  /** One value that was encrypted in the database, by which to know the secret. Null if it held none. */
  encryptedSample: z.string().nullable(),
});
export type Manifest = z.infer<typeof Manifest>;

const readText = (file: string): string => decodeText(readFileSync(file), file);

export function readBackup(folder: string): { manifest: Manifest; dump: string; secret?: string } {
  const { manifest, dump, secret } = filesOf(folder);
  const missing = [manifest, dump].find((file) => !existsSync(file));
  if (missing) throw new Error(`There is no ${missing}. Name a folder that \`tidegate backup\` made.`);
  return {
    manifest: validate(Manifest, parseJson(readText(manifest), manifest), manifest),
    dump,
    secret: existsSync(secret) ? readText(secret).trim() : undefined,
  };
}
