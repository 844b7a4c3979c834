import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream";
import { beforeAll, vi } from "vitest";
import { DatabricksConfig } from "@/lib/stores/warehouse/databricks/config";
import { DATABRICKS_SQL } from "@/lib/stores/warehouse/databricks/sessions";
import { runStatement } from "@/lib/stores/warehouse/databricks/statement";
import { installClient } from "../support/clients";
import { sparkWithDelta } from "../support/spark";
import { speakToSpark } from "./stand-ins";

const PORT = "10001";

const SETTINGS = [
  "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
  "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
  "spark.ui.enabled=false",
  // The tables have a few rows each, so planning and compiling are nearly all of the work.
  "spark.sql.shuffle.partitions=1",
  "spark.databricks.delta.snapshotPartitions=1",
  "spark.sql.adaptive.enabled=false",
  "spark.sql.codegen.wholeStage=false",
  "spark.sql.codegen.factoryMode=NO_CODEGEN",
  "spark.sql.catalogImplementation=in-memory",
  "spark.sql.constraintPropagation.enabled=false",
  "spark.sql.lightweightPlanChangeValidation=false",
  "spark.broadcast.compress=false",
  "spark.log.level=ERROR",
  "spark.sql.artifact.isolation.enabled=false",
  "spark.databricks.delta.stats.collect=false",
  "spark.databricks.delta.stats.skipping=false",
].flatMap((setting) => ["--conf", setting]);

/** A `short` run ends before Java's second compiler, or a large heap, would pay. */
const JAVA = {
  short: {
    memory: "1500m",
    options: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
  },
  long: { memory: "6g", options: "-XX:+UseParallelGC -Xmn2g -XX:ReservedCodeCacheSize=512m" },
};
type Length = keyof typeof JAVA;

/** Spark's port listens on every interface, whatever it is told, so it gets a network of its own. */
async function startSpark(length: Length) {
  const { memory, options } = JAVA[length];
  const { bin, jars } = await sparkWithDelta();
  const cwd = await mkdtemp(join(tmpdir(), "tidegate-databricks-"));
  const socketFile = join(cwd, "thrift");
  const spark = [
    ...[join(bin, "spark-submit"), "--master", "local[2]", "--driver-memory", memory, ...SETTINGS],
    ...["--driver-class-path", jars.join(delimiter)],
    ...["--driver-java-options", options],
    ...["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"],
    ...[
      "--hiveconf",
      "hive.server2.transport.mode=http",
      "--hiveconf",
      `hive.server2.thrift.http.port=${PORT}`,
    ],
  ];
  const isolated = [process.execPath, join(import.meta.dirname, "isolated.mjs"), socketFile, PORT];
  const env = {
    ...process.env,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    SPARK_LOCAL_IP: "127.0.0.1",
    SPARK_LOCAL_HOSTNAME: "localhost",
  };
  // With a namespace for processes too, Spark ends when this one does.
  const alone = ["--map-root-user", "--net", "--pid", "--kill-child"];
  const child = spawn("unshare", [...alone, ...isolated, ...spark], {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-3000)));
  const door = createServer({ noDelay: true }, (near) =>
    pipeline(near, connect(socketFile), near, () => near.destroy()),
  );
  await once(door.listen(0, "127.0.0.1"), "listening");
  return {
    port: (door.address() as AddressInfo).port,
    hasEnded: () => child.exitCode !== null && log,
    async stop() {
      door.close();
      child.kill("SIGKILL");
      await rm(cwd, { recursive: true, maxRetries: 5 });
    },
  };
}

/** Runs Spark with Delta for this test file. Gives a store's settings for it. */
export function withDatabricks(
  length: Length = "short",
): (changes?: Partial<DatabricksConfig>) => DatabricksConfig {
  let host = "";
  const fixed = { kind: "databricks", httpPath: "/cliservice", catalog: "spark_catalog", token: "a-token" };
  const settings = (changes = {}) =>
    DatabricksConfig.parse({ ...fixed, host, writerRole: "loader", publishBy: "swap", ...changes });
  beforeAll(async () => {
    const clients = await installClient(DATABRICKS_SQL);
    vi.stubEnv("TIDEGATE_CLIENTS", clients);
    speakToSpark(clients);
    const spark = await startSpark(length);
    host = `127.0.0.1:${spark.port}`;
    const answers = () =>
      runStatement(settings(), "SELECT 1", { tag: "test", timeoutMs: 60_000 }).catch(() => false);
    await vi.waitUntil(async () => spark.hasEnded() || (await answers()), {
      timeout: 600_000,
      interval: 2000,
    });
    if (spark.hasEnded()) throw new Error(`Spark did not start:\n${spark.hasEnded()}`);
    return spark.stop;
  });
  return settings;
}
