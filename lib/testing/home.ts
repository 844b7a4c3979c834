import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const createHome = (): string => mkdtempSync(join(tmpdir(), "tidegate-"));

/** Under root, the cluster may lie outside the home, behind a link. */
export function removeHome(home: string): void {
  const cluster = join(home, "postgres");
  if (existsSync(cluster)) rmSync(realpathSync(cluster), { recursive: true, force: true });
  rmSync(home, { recursive: true, force: true });
}
