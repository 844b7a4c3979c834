import { mkdtemp, readFile, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/lib/platform/paths";
import { startChild } from "@/lib/testing/child";
import { javaProgram, mavenJars } from "../support/java";

export const EXAMPLE = join(packageRoot(), "examples", "iceberg");

/** Iceberg's reference catalog, as the example starts it, with a warehouse of its own. */
export async function startCatalog() {
  const pom = join(EXAMPLE, "catalog", "pom.xml");
  const jars = await mavenJars(await readFile(pom, "utf8"), ["--file", pom, "dependency:copy-dependencies"]);
  const warehouse = await realpath(await mkdtemp(join(tmpdir(), "tidegate-iceberg-")));
  const source = join(EXAMPLE, "catalog", "Catalog.java");
  const args = ["-XX:TieredStopAtLevel=1", "-cp", join(jars, "*"), source, "0", warehouse];
  const server = startChild(await javaProgram(17), args);
  const [, url = ""] = await server.waitFor(/ready at (\S+)\n/);
  return {
    url,
    warehouse,
    async stop() {
      await server.signal("SIGKILL");
      await rm(warehouse, { recursive: true });
    },
  };
}
