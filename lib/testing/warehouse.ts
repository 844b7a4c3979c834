import { newId } from "@/lib/platform/ids";
import { clusterUrl, createDatabase, pooledSql, sql, urlFor } from "./postgres";

export type WarehouseRole = {
  name: string;
  url: string;
  sql(text: string, values?: unknown[]): Promise<Record<string, unknown>[]>;
};

/** A database with the roles of a real warehouse. Only `admin` is a superuser. */
export type Warehouse = {
  database: string;
  admin: WarehouseRole;
  /** The role that Tidegate connects as. */
  gate: WarehouseRole;
  writer: WarehouseRole;
  reader: WarehouseRole;
  /** The body of `PUT /stores/{name}`. */
  store: { kind: "postgres"; url: string; writerRole: string };
  drop(): Promise<void>;
};

export async function createWarehouse(cluster = clusterUrl()): Promise<Warehouse> {
  const database = await createDatabase("warehouse", cluster);
  const roleAt = (name: string, url: string): WarehouseRole => ({
    name,
    url,
    // A test may stop or cut off a cluster of its own, which a kept connection would not survive.
    sql:
      cluster === process.env.TIDEGATE_TEST_DATABASE_URL
        ? pooledSql(url)
        : (text, values) => sql(url, text, values),
  });
  const createRole = async (purpose: string): Promise<WarehouseRole> => {
    const login = { name: `${purpose}_${newId()}`, password: `secret-${newId()}` };
    await sql(cluster, `CREATE ROLE ${login.name} LOGIN PASSWORD '${login.password}'`);
    return roleAt(login.name, urlFor(database.name, login, cluster));
  };
  const [gate, writer, reader] = await Promise.all([
    createRole("gate"),
    createRole("etl"),
    createRole("analyst"),
  ]);
  const roles = [gate, writer, reader].map(({ name }) => name).join(", ");
  await sql(
    cluster,
    `GRANT ${writer.name} TO ${gate.name}; GRANT CREATE ON DATABASE ${database.name} TO ${roles}`,
  );

  return {
    database: database.name,
    admin: roleAt(new URL(database.url).username, database.url),
    gate,
    writer,
    reader,
    store: { kind: "postgres", url: gate.url, writerRole: writer.name },
    async drop() {
      await database.drop();
      await sql(cluster, `DROP ROLE IF EXISTS ${roles}`);
    },
  };
}
