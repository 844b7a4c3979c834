import { randomBytes } from "node:crypto";
import type pg from "pg";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db/client";
import { connect, withClient } from "@/lib/platform/db/connect";
import { RAW_TABLES } from "./shop/raw";

const ROLES = ["gate", "etl", "analyst"] as const;
type Role = (typeof ROLES)[number];

export type Field = { name: string; type: string };

export type Warehouse = {
  /** The body of `PUT /stores/{name}`. */
  store: { kind: "postgres"; url: string; writerRole: string };
  roleName(role: Role): string;
  /** Runs statements in one transaction, with no more rights than the role has. */
  as(role: Role, statements: string): Promise<void>;
  read(query: string): Promise<object[]>;
  fieldsOf(table: string): Promise<Field[]>;
  close(): Promise<void>;
};

/** Another database on the server that holds Tidegate's own. */
export function urlOf(database: string): URL {
  const url = new URL(config.databaseUrl.replace(/(@|:\/\/)\//, "$1localhost/"));
  url.pathname = `/${database}`;
  return url;
}

/** A connection of its own, for what Prisma's pool cannot do: hold a lock, or create a database. */
export function withOwnConnection<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
  return withClient(config.databaseUrl, work);
}

const rolesOf = (database: string): string => ROLES.map((role) => `${database}_${role}`).join(", ");

export async function requireRightToCreate(): Promise<void> {
  const [role] = await db().$queryRaw<[{ name: string; able: boolean }]>`
    SELECT quote_ident(rolname) AS name, rolsuper OR (rolcreatedb AND rolcreaterole) AS able
    FROM pg_roles WHERE rolname = current_user`;
  if (role.able) return;
  throw new Error(
    `The sample needs a database and roles of its own, which the role ${role.name} in DATABASE_URL cannot create. ` +
      `Run \`ALTER ROLE ${role.name} CREATEDB CREATEROLE\` as a superuser, or unset DATABASE_URL to use a private Postgres.`,
  );
}

/** Only the gate's role can sign in. The loader takes on the others with SET ROLE. */
export async function createWarehouse(database: string): Promise<Warehouse> {
  const roleName = (role: Role): string => `${database}_${role}`;
  const roles = rolesOf(database);
  const password = randomBytes(24).toString("hex");
  await withOwnConnection(async (server) => {
    await server.query(`CREATE DATABASE ${database} TEMPLATE template0 ENCODING 'UTF8'`);
    await server.query(`
      CREATE ROLE ${roleName("gate")} LOGIN PASSWORD '${password}';
      CREATE ROLE ${roleName("etl")} ROLE ${roleName("gate")};
      CREATE ROLE ${roleName("analyst")} ROLE ${roleName("gate")};
      GRANT ${roles} TO CURRENT_USER;
      REVOKE ALL ON DATABASE ${database} FROM PUBLIC;
      GRANT ALL ON DATABASE ${database} TO ${roles}`);
  });

  const gateUrl = urlOf(database);
  gateUrl.username = roleName("gate");
  gateUrl.password = password;
  for (const login of ["user", "password"]) gateUrl.searchParams.delete(login);

  const client = await connect(urlOf(database).href);
  const warehouse: Warehouse = {
    store: { kind: "postgres", url: gateUrl.href, writerRole: roleName("etl") },
    roleName,
    as: async (role, statements) =>
      void (await client.query(`SET LOCAL ROLE ${roleName(role)}; ${statements}`)),
    read: async (query) => (await client.query(query)).rows,
    async fieldsOf(table) {
      const { rows } = await client.query<Field>(
        `SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
         WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
        [table],
      );
      return rows;
    },
    close: () => client.end(),
  };
  await warehouse.as("etl", RAW_TABLES).catch(async (error: unknown) => {
    await client.end();
    throw error;
  });
  return warehouse;
}

export function dropWarehouse(database: string): Promise<void> {
  return withOwnConnection(async (server) => {
    await server.query(`DROP DATABASE IF EXISTS ${database} WITH (FORCE)`);
    await server.query(`DROP ROLE IF EXISTS ${rolesOf(database)}`);
  });
}
