import { join } from "node:path";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { packageRoot } from "@/lib/platform/paths";
import { postgresSite } from "@/lib/testing/faults/postgres-site";
import { type Site, type StoreWire, startStoreWire } from "@/lib/testing/faults/site";
import { startReplicated } from "@/lib/testing/standby";
import { withBigQuery } from "../bigquery/server";
import { withDatabricks } from "../databricks/server";
import { EXAMPLE as ICEBERG, startCatalog } from "../iceberg/catalog";
import { startBroker } from "../kafka/broker";
import { EXAMPLE as NESSIE, startNessie } from "../nessie/server";
import { withSnowflake } from "../snowflake/server";
import { startIcebergClient } from "../support/iceberg-client";
import { startMinio } from "../support/minio";
import { pythonTools } from "../support/python";
import { lakefs } from "./lakefs";
import { type ScratchSite, scratchSite } from "./scratch-site";

/** A server that ends with the test. */
async function owned<Server extends { stop(): unknown }>(
  starting: Server | Promise<Server>,
): Promise<Server> {
  const server = await starting;
  onTestFinished(async () => void (await server.stop()));
  return server;
}

/** `change` tells the request that changes a target. */
async function siteAt(
  server: string,
  change: RegExp,
  rest: Omit<ScratchSite, "server" | "wire">,
): Promise<Site> {
  return scratchSite({ server, wire: await startStoreWire(server, change), ...rest });
}

async function postgres(): Promise<Site> {
  const { url, onStandby } = await owned(startReplicated({ autovacuum: "on", max_connections: "300" }));
  return postgresSite({ cluster: url, onStandby, patienceSeconds: 4 });
}

async function bucket(kind: string, change: RegExp): Promise<Site> {
  const { storage } = await owned(startMinio("lake"));
  return siteAt(storage.endpoint, change, {
    settingsAt: ({ origin }) => ({ kind, url: "s3://lake", storage: { ...storage, endpoint: origin } }),
  });
}

/** The scratch tables of a catalog have no files to audit, so PyIceberg writes and reads. */
async function pyIceberg(
  example: string,
  env: Record<string, string>,
  addressOf: (target: string, table: string, branch?: string) => object,
): Promise<ScratchSite["tools"]> {
  const client = await owned(startIcebergClient(await pythonTools(join(example, "requirements.txt")), env));
  return {
    write: ({ target, name }, table, ids) => client.call("write", { ...addressOf(target, table, name), ids }),
    read: (target, table) => client.call("read", { ...addressOf(target, table) }),
  };
}

async function iceberg(): Promise<Site> {
  const { url: uri, warehouse } = await owned(startCatalog());
  return siteAt(uri, /"set-snapshot-ref","ref-name":"main"/, {
    settingsAt: ({ origin }) => ({ kind: "iceberg", url: origin, storage: { fileRoot: warehouse } }),
    tools: await pyIceberg(ICEBERG, {}, (target, table, branch) => ({
      uri,
      table: `${target}.${table}`,
      branch,
    })),
  });
}

async function nessie(): Promise<Site> {
  const { url, storage, env } = await owned(startNessie());
  return siteAt(url, /^PUT /, {
    settingsAt: ({ origin }) => ({ kind: "nessie", url: `${origin}/api/v2`, namespace: "lake", storage }),
    tools: await pyIceberg(NESSIE, env, (target, table, branch = target) => ({
      uri: `${url}/iceberg/${branch}`,
      table: `lake.${table}`,
    })),
  });
}

const END_TRANSACTION = /^.{4}\0\cZ/s;

/** A client goes wherever the broker says that it is, so the broker must know of the wire. */
async function kafka(): Promise<Site> {
  let wire!: StoreWire;
  const { address } = await owned(
    startBroker(undefined, async (port) => {
      wire = await startStoreWire(`kafka://127.0.0.1:${port}`, END_TRANSACTION);
      return Number(new URL(wire.url).port);
    }),
  );
  return scratchSite({
    server: `kafka://${address}`,
    wire,
    settingsAt: ({ host }) => ({ kind: "kafka", brokers: [host] }),
  });
}

const databricks = (settings: ReturnType<typeof withDatabricks>) => async () => {
  // Bundled, since tsx would load it in its own threads too, and wait for itself.
  const outfile = join(packageRoot(), ".cache", "speak-to-spark.cjs");
  const entryPoints = [join(import.meta.dirname, "speak-to-spark.ts")];
  await build({ entryPoints, outfile, bundle: true, platform: "node", logLevel: "error" });
  return siteAt(`http://${settings().host}`, /INSERT OVERWRITE|CREATE OR REPLACE/, {
    settingsAt: ({ host }) => settings({ host }),
    env: { NODE_OPTIONS: `--require ${JSON.stringify(outfile)}` },
  });
};

type Emulated = (changes?: { url?: string; publishBy?: "swap" }) => { url?: string };

const emulated = (settings: Emulated, change: RegExp, publishBy?: "swap") => () =>
  siteAt(String(settings().url), change, {
    settingsAt: ({ origin }) => settings({ url: origin, publishBy }),
  });

/** For each store: sets up the hooks that it needs, and gives what starts it within a test. */
export const SITES: Record<string, () => () => Promise<Site>> = {
  postgres: () => postgres,
  s3: () => () => bucket("s3", /^PUT \S+\/current\.json/),
  delta: () => () => bucket("delta", /^PUT \/lake\/tidegate_verify\S+\/_delta_log\/\d+\.json/),
  kafka: () => kafka,
  lakefs: () => lakefs,
  iceberg: () => iceberg,
  nessie: () => nessie,
  snowflake: () => emulated(withSnowflake().settings, /"COMMIT"/),
  "snowflake-swap": () => emulated(withSnowflake().settings, / SWAP WITH /, "swap"),
  bigquery: () => emulated(withBigQuery(), /BEGIN TRANSACTION/),
  databricks: () => databricks(withDatabricks("long")),
};
