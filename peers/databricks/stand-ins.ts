import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import { loadClient } from "@/lib/stores/client-package";
import { DATABRICKS_SQL } from "@/lib/stores/warehouse/databricks/sessions";

type Method = (...args: never[]) => unknown;
type Class = { prototype: Record<string, Method> };
type Metadata = { resultFormat?: number; schema?: { columns: { position: number }[] } };

const HIVE_PROTOCOL_V10 = 9;
const COLUMN_BASED_SET = 1;

/** Statements that only Databricks has, and what Spark runs in their place. */
const standIns = (): [RegExp, string][] => [
  // Nothing changes a copy of Tidegate's own, and plain files take a fraction of the time. A clone is atomic, so each
  // try gets a folder of its own: two that shared one would leave every row twice.
  [
    /^(CREATE TABLE IF NOT EXISTS \S+`tidegate_\S+) DEEP CLONE (.*)$/,
    `$1 USING PARQUET LOCATION '\${spark.sql.warehouse.dir}/${randomUUID()}' AS SELECT * FROM $2`,
  ],
  [
    /^(CREATE .*) DEEP CLONE (.*)$/,
    "$1 USING DELTA TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS SELECT * FROM $2",
  ],
  [/^SHOW EFFECTIVE POLICIES ON TABLE \S+`under_policy`$/, "SELECT 'hide_email'"],
  [/^SHOW EFFECTIVE POLICIES .*$/, "SELECT 'none' WHERE false"],
  [/^GRANT .*$/, "SET granted = true"],
  [/^COMMENT ON COLUMN (\S+)\.(\S+) IS/, "ALTER TABLE $1 ALTER COLUMN $2 COMMENT"],
  [/^SET STATEMENT_TIMEOUT/, "SET spark.sql.thriftServer.queryTimeout"],
];

function around<Args extends unknown[], Result>(
  { prototype }: Class,
  name: string,
  wrap: (original: (...args: Args) => Result, ...args: Args) => Result,
): void {
  const original = prototype[name] as unknown as (...args: Args) => Result;
  prototype[name] = function (this: unknown, ...args: unknown[]) {
    return wrap(original.bind(this), ...(args as Args));
  };
}

/** Databricks' client speaks a later protocol than Spark's server, and only over TLS. */
export function speakToSpark(clients: string): void {
  const { DBSQLClient } = loadClient<{ DBSQLClient: Class }>(DATABRICKS_SQL);
  const driver: Class = createRequire(join(clients, "package.json"))(
    "@databricks/sql/dist/hive/HiveDriver",
  ).default;
  around<[object], object>(DBSQLClient, "getConnectionOptions", (call, options) => ({
    ...call(options),
    https: false,
  }));
  around(DBSQLClient, "createAuthProvider", () => ({
    authenticate: async () => ({ Authorization: `Basic ${btoa("tidegate:any")}` }),
  }));
  around<[object], unknown>(driver, "openSession", (call, request) =>
    call({ ...request, client_protocol: HIVE_PROTOCOL_V10 }),
  );
  around<[object], Promise<Metadata>>(driver, "getResultSetMetadata", async (call, request) => {
    const metadata = await call(request);
    for (const [at, column] of metadata.schema?.columns.entries() ?? []) column.position = at + 1;
    return { ...metadata, resultFormat: COLUMN_BASED_SET };
  });
  around<[{ statement: string }], unknown>(driver, "executeStatement", (call, request) => {
    const statement = standIns().reduce(
      (sql, [pattern, standIn]) => sql.replace(pattern, standIn),
      request.statement,
    );
    return call({ ...request, statement });
  });
}
