import { noop } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { invalid } from "@/lib/model/common/errors";
import { type ClientPackage, loadClient } from "../../client-package";
import type { DatabricksConfig } from "./config";

export const DATABRICKS_SQL: ClientPackage = {
  name: "@databricks/sql",
  version: "2.1.0",
  quiet: { DATABRICKS_TELEMETRY_DISABLED: "1" },
};

export type SqlOperation = {
  fetchAll(): Promise<Record<string, unknown>[]>;
  cancel(): Promise<unknown>;
  close(): Promise<unknown>;
};
type SqlSession = {
  executeStatement(sql: string, options: object): Promise<SqlOperation>;
  close(): Promise<unknown>;
};
type Client = {
  connect(options: object): Promise<Client>;
  openSession(request: object): Promise<SqlSession>;
};

/** `settings` are the SET statements that it has run. */
export type Lent = { session: SqlSession; settings: string[]; idleSince: number };

/** Well inside the time after which a warehouse may stop, and end its sessions. */
const IDLE_MS = 45_000;

/** A long statement is polled, so no request is long. The client would wait 15 minutes for one that was lost. */
const PATIENCE = { socketTimeout: 60_000, retriesTimeout: 120_000 };

const pools = new LRUCache<string, { client: Promise<Client>; idle: Lent[] }>({ max: 50 });

function signIn(
  { clientId, clientSecret, token, writerRole, writerSecret }: DatabricksConfig,
  asWriter: boolean,
) {
  const [oauthClientId, oauthClientSecret] = asWriter ? [writerRole, writerSecret] : [clientId, clientSecret];
  // With no secret, the client would open a browser.
  if (oauthClientId && oauthClientSecret)
    return {
      authType: "databricks-oauth",
      oauthClientId,
      oauthClientSecret,
      useDatabricksOAuthInAzure: true,
    };
  if (asWriter)
    throw invalid(
      "Tidegate runs a view or a dbt project's SQL as the writer. Give the store a `writerSecret`.",
    );
  if (token) return { authType: "access-token", token };
  throw invalid(
    "Give `clientId` and `clientSecret`, or `token`. A saved secret is kept only for the same `host` and `clientId`.",
  );
}

function poolOf(config: DatabricksConfig, asWriter: boolean) {
  const [host, port = 443] = config.host.split(":");
  const options = { host, port: Number(port), path: config.httpPath, ...signIn(config, asWriter) };
  const key = JSON.stringify([options, config.catalog]);
  const known = pools.get(key);
  if (known) return known;
  const { DBSQLClient } = loadClient<{ DBSQLClient: new (options: object) => Client }>(DATABRICKS_SQL);
  const quiet = { telemetryEnabled: false, userAgentEntry: "Tidegate" };
  const pool = {
    client: new DBSQLClient({ logger: { log: noop } }).connect({ ...options, ...quiet, ...PATIENCE }),
    idle: [],
  };
  pools.set(key, pool);
  return pool;
}

/** A session that nobody else is using. Put it back only if its state is known. */
export async function borrowSession(config: DatabricksConfig, asWriter: boolean) {
  const { client, idle } = poolOf(config, asWriter);
  while (idle[0] && Date.now() - idle[0].idleSince > IDLE_MS) idle.shift()?.session.close().catch(noop);
  const lent: Lent = idle.pop() ?? {
    session: await (await client).openSession({ initialCatalog: config.catalog }),
    settings: [],
    idleSince: 0,
  };
  return { lent, putBack: () => idle.push({ ...lent, idleSince: Date.now() }) };
}
