import { z } from "zod";
import { CatalogSettings } from "../catalogs/settings";
import { checkSignIn } from "../catalogs/sign-in";
import { EngineConfig } from "../engines/config";

export const IcebergConfig = z
  .strictObject({
    kind: z.literal("iceberg"),
    ...CatalogSettings.shape,
    warehouse: z.string().trim().min(1).max(2000).optional(),
    /** For a catalog that does not name its own. */
    prefix: z
      .string()
      .regex(/^[\w%~:-][\w%~:.-]*(\/[\w%~:-][\w%~:.-]*)*$/, "must be a path, encoded as in a URL")
      .max(2000)
      .optional(),
    /** Whether a commit of several tables is atomic. The protocol gives no way to learn that. */
    atomicCommits: z.boolean().default(false),
    engine: EngineConfig,
  })
  .superRefine(checkSignIn);
export type IcebergConfig = z.output<typeof IcebergConfig>;
