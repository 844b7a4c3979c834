import { execFileSync } from "node:child_process";
import { chownSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { withClient } from "@/lib/platform/db/connect";
import { newId } from "@/lib/platform/ids";
import { prepareDataFolder, SUPERUSER } from "@/lib/platform/private-postgres/data-folder";
import { startPostmaster, stopPostmaster } from "@/lib/platform/private-postgres/postmaster";
import { isRoot } from "@/lib/platform/programs";
import { createHome, removeHome } from "@/lib/testing/home";
import { condaPackage } from "../support/conda";

export const PASSWORD = "a-password-for-tests";

/** A Postgres as a cloud provider runs it: TLS from a private authority, and an admin who is no superuser. */
export type Hosted = {
  /** The certificate of the authority that signed the server's, which is for `localhost` alone. */
  authority: string;
  otherAuthority: string;
  port: number;
  url(role: string, database: string, query?: string): string;
  /** What only the provider may do. */
  asProvider(statements: string): Promise<unknown>;
  stop(): Promise<void>;
};

/** Under root, Postgres runs as a user who cannot enter root's cache. */
export async function programsOf(major: number): Promise<string> {
  return join(await condaPackage(`postgresql=${major}`, isRoot() ? "/var/cache" : undefined), "bin");
}

function certify(folder: string, name: string, ...options: string[]): string {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
  const args = ["req", "-x509", "-days", "2", "-subj", `/CN=${name}`, ...key, "-out", `${name}.crt`];
  execFileSync("openssl", [...args, ...options], { cwd: folder, stdio: "ignore" });
  return join(folder, `${name}.crt`);
}

// Every other role must use TLS, as on RDS.
const ACCESS = `
  host      all either 127.0.0.1/32 scram-sha-256
  hostnossl all plain_only 127.0.0.1/32 scram-sha-256
  hostssl   all plain_only 127.0.0.1/32 reject
  hostssl   all all 127.0.0.1/32 scram-sha-256`;

export async function startHosted(major: number): Promise<Hosted> {
  const home = createHome();
  const password = newId();
  vi.stubEnv("TIDEGATE_POSTGRES_BIN", await programsOf(major));
  const folder = await prepareDataFolder(home, password).finally(() => vi.unstubAllEnvs());

  const keys = join(folder.data, "keys");
  mkdirSync(keys);
  const [authority, otherAuthority] = [certify(keys, "authority"), certify(keys, "other")];
  const signed = ["-CA", authority, "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"];
  certify(keys, "server", ...signed, "-addext", "subjectAltName=DNS:localhost");
  if (folder.owner) chownSync(join(keys, "server.key"), folder.owner.uid, folder.owner.gid);
  writeFileSync(join(folder.data, "pg_hba.conf"), ACCESS);

  const tls = { ssl: "on", ssl_cert_file: "keys/server.crt", ssl_key_file: "keys/server.key" };
  const port = await startPostmaster(folder, join(home, "postgres-port"), { ...tls, fsync: "off" });
  const as = (role: string) => (statements: string) =>
    withClient(`postgresql://${role}:${password}@127.0.0.1:${port}/postgres`, (client) =>
      client.query(statements),
    );
  const asProvider = as("provider");
  await as(SUPERUSER)(`CREATE ROLE provider LOGIN SUPERUSER PASSWORD '${password}'`);
  // The guide gives this name to Tidegate's role.
  await asProvider(`ALTER ROLE ${SUPERUSER} RENAME TO bootstrap`);
  await asProvider(`CREATE ROLE admin LOGIN CREATEDB CREATEROLE PASSWORD '${PASSWORD}'`);
  return {
    authority,
    otherAuthority,
    port,
    url: (role, database, query = "sslmode=require") =>
      `postgresql://${role}:${PASSWORD}@localhost:${port}/${database}?${query}`,
    asProvider,
    stop: () => stopPostmaster(folder).then(() => removeHome(home)),
  };
}
