import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startChild } from "@/lib/testing/child";
import { quietPort } from "@/lib/testing/ports";
import { javaProgram, mavenJars } from "@/peers/support/java";

const POM = `<project><modelVersion>4.0.0</modelVersion>
  <groupId>tidegate</groupId><artifactId>marquez-peer</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>io.github.marquezproject</groupId><artifactId>marquez-api</artifactId><version>0.50.0</version>
  </dependency></dependencies></project>`;

// Marquez stores events on the common pool, which on two cores would have a single thread.
const JAVA_OPTIONS = ["-Xmx4g", "-Djava.util.concurrent.ForkJoinPool.common.parallelism=8"];

async function jarsIn(folder: string): Promise<string> {
  const pom = join(folder, "pom.xml");
  await writeFile(pom, POM);
  return mavenJars(POM, ["--file", pom, "dependency:copy-dependencies", "-DincludeScope=runtime"]);
}

/** With `waitsForDisk: false`, its commits do not wait for fsync. That is only for a load that is not timed. */
export type MarquezOptions = { waitsForDisk?: boolean };

/** Marquez 0.50.0, from Maven Central or from the folder of jars in TIDEGATE_BENCH_MARQUEZ. */
export async function startMarquez(
  databaseUrl: string,
  { waitsForDisk = true }: MarquezOptions = {},
): Promise<{ url: string; stop(): Promise<unknown> }> {
  const folder = await mkdtemp(join(tmpdir(), "tidegate-marquez-"));
  const jars = process.env.TIDEGATE_BENCH_MARQUEZ ?? (await jarsIn(folder));
  const { host, pathname, username, password } = new URL(databaseUrl);
  const port = await quietPort();
  const connector = { type: "http", bindHost: "127.0.0.1" };
  const config = {
    server: {
      applicationConnectors: [{ ...connector, port }],
      adminConnectors: [{ ...connector, port: 0 }],
      requestLog: { appenders: [] },
    },
    db: {
      driverClass: "org.postgresql.Driver",
      url: `jdbc:postgresql://${host}${pathname}`,
      user: username,
      password: decodeURIComponent(password),
      maxSize: 32,
      properties: { options: `-c synchronous_commit=${waitsForDisk ? "on" : "off"}` },
    },
    migrateOnStartup: true,
    graphql: { enabled: false },
    search: { enabled: false },
    logging: { level: "ERROR", loggers: { "org.eclipse.jetty.server.Server": "INFO" } },
  };
  const file = join(folder, "marquez.yml");
  await writeFile(file, JSON.stringify(config));
  const args = [...JAVA_OPTIONS, "-cp", join(jars, "*"), "marquez.MarquezApp", "server", file];
  const child = startChild(await javaProgram(17), args);
  await child.waitFor(/Server: Started/).finally(() => rm(folder, { recursive: true }));
  return { url: `http://127.0.0.1:${port}`, stop: () => child.signal("SIGKILL") };
}
