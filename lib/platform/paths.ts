import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that Tidegate is installed in, whether this code runs from its source or its bundle. */
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "prisma", "migrations"))) {
    if (folder === dirname(folder)) throw new Error("Cannot find Tidegate's prisma/migrations folder");
    folder = dirname(folder);
  }
  return folder;
}
