import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { invalid } from "@/lib/model/common/errors";

// A URL means here what it means to psql. pg has its own ideas of `sslmode`, so it never sees these settings.

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
const SETTINGS = ["ssl", "sslmode", "sslrootcert", "sslcrl", "sslcert", "sslkey", "sslpassword"];

/** `rootCertificate` is a file, or `system`. Without one, the server is not verified. */
export type TlsSettings = {
  mode: (typeof MODES)[number];
  rootCertificate?: string;
  revocations?: string;
  certificate?: string;
  key?: string;
  passphrase?: string;
};

/** `URL` refuses one with a user and no host, which Postgres takes for a socket. */
export function splitUrl(url: string): { address: string; query: URLSearchParams } {
  const [address = "", ...rest] = url.split("?");
  return { address, query: new URLSearchParams(rest.join("?")) };
}

function usualFile(name: string): string | undefined {
  const file = join(homedir(), ".postgresql", name);
  return existsSync(file) ? file : undefined;
}

export function tlsSettingsOf(url: string): TlsSettings {
  const { query } = splitUrl(url);
  const setting = (name: string) => query.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  if (query.has("ssl")) {
    if (query.get("ssl") !== "true") throw invalid("`ssl` is no setting of Postgres: use `sslmode`");
    if (!query.has("sslmode")) query.set("sslmode", "require");
  }
  const root = setting("sslrootcert") ?? usualFile("root.crt");
  const named = setting("sslmode") ?? (root === "system" ? "verify-full" : "prefer");
  const mode = MODES.find((known) => known === named);
  if (!mode) throw invalid(`\`sslmode=${named}\` is not one of ${MODES.join(", ")}`);
  // Anyone can get a certificate from a public authority, so only the name on it proves anything.
  if (root === "system" && mode !== "verify-full")
    throw invalid("`sslrootcert=system` needs `sslmode=verify-full`");
  if (!root && mode === "verify-ca")
    throw invalid("`sslmode=verify-ca` needs `sslrootcert`, the file of the server's certificate authority");
  return {
    mode,
    rootCertificate: root ?? (mode === "verify-full" ? "system" : undefined),
    revocations: setting("sslcrl") ?? usualFile("root.crl"),
    certificate: setting("sslcert") ?? usualFile("postgresql.crt"),
    key: setting("sslkey") ?? usualFile("postgresql.key"),
    passphrase: query.get("sslpassword") ?? undefined,
  };
}

function read(setting: string, file: string | undefined): Buffer | undefined {
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw invalid(`\`${setting}\` names ${file}, which Tidegate cannot read on its machine (${code})`);
  }
}

function encryption({ mode, rootCertificate, ...files }: TlsSettings): ConnectionOptions {
  return {
    rejectUnauthorized: rootCertificate !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
    ca: read("sslrootcert", rootCertificate === "system" ? process.env.SSL_CERT_FILE : rootCertificate),
    crl: read("sslcrl", files.revocations),
    cert: read("sslcert", files.certificate),
    key: read("sslkey", files.key),
    passphrase: files.passphrase,
  };
}

/** The URL less its TLS settings, for pg to read. */
export function withoutTls(url: string): string {
  const { address, query } = splitUrl(url);
  for (const name of [...SETTINGS, "sslnegotiation"]) query.delete(name);
  return `${address}?${query}`;
}

/** How to connect, and for `prefer` and `allow`, how to try again if the server will not have that. */
export function transportsOf(url: string): [first: pg.ClientConfig, second?: pg.ClientConfig] {
  const settings = tlsSettingsOf(url);
  const plain = { connectionString: withoutTls(url), ssl: false };
  const isSocket = new pg.Client(plain).host.startsWith("/");
  if (settings.mode === "disable" || isSocket) return [plain];

  const enableChannelBinding = splitUrl(url).query.get("channel_binding") === "require";
  const encrypted = { ...plain, ssl: encryption(settings), enableChannelBinding };
  if (settings.mode === "prefer") return [encrypted, plain];
  return settings.mode === "allow" ? [plain, encrypted] : [encrypted];
}
