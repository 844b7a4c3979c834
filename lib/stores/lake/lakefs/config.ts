import { z } from "zod";
import { ServerUrl } from "../../http";
import { EngineConfig } from "../engines/config";

export const LakefsConfig = z.strictObject({
  kind: z.literal("lakefs"),
  url: ServerUrl,
  repository: z
    .string()
    .trim()
    .regex(
      /^[a-z0-9][a-z0-9-]{2,62}$/,
      "must be 3 to 63 lower-case letters, digits or `-`, with no lakefs://",
    ),
  accessKeyId: z.string().trim().min(1).max(200),
  secretAccessKey: z.string().trim().min(1).max(2000).optional(),
  /** The folder that holds a folder for each table. By default the repository's top. */
  prefix: z
    .string()
    .trim()
    .max(500)
    .regex(/^[^/]+(\/[^/]+)*\/?$/, "must be a path within the repository, such as `tables/`")
    .refine((prefix) => !prefix.startsWith("_lakefs_actions"), "cannot be the folder of lakeFS's actions")
    .optional(),
  /** Whether each target has the action file, so that lakeFS asks Tidegate before every merge. */
  hook: z.boolean().default(false),
  hookSecret: z
    .string()
    .trim()
    .regex(/^[!-~]{32,200}$/, "must be 32 to 200 ASCII characters, with no space")
    .optional(),
  /** The namespace that writers give this repository in OpenLineage. By default `lakefs://` and its name. */
  lineageNamespace: z.string().trim().min(1).max(500).optional(),
  engine: EngineConfig.refine(
    ({ kind }) => kind === "duckdb",
    "must be DuckDB: Trino has no way to name a folder in a lakeFS commit",
  ),
});
export type LakefsConfig = z.output<typeof LakefsConfig>;

export function redact({ secretAccessKey: _key, hookSecret: _hook, ...shown }: LakefsConfig): LakefsConfig {
  return shown;
}

export function keepSecrets(config: LakefsConfig, saved: LakefsConfig): LakefsConfig {
  const isSameAccount = config.url === saved.url && config.accessKeyId === saved.accessKeyId;
  return {
    ...config,
    secretAccessKey: config.secretAccessKey ?? (isSameAccount ? saved.secretAccessKey : undefined),
    // This one is never sent anywhere, so a new address cannot learn it.
    hookSecret: config.hookSecret ?? (config.hook ? saved.hookSecret : undefined),
  };
}
