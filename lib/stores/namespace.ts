const POSTGRES = /^(?:jdbc:)?postgres(?:ql)?:\/\/(?:[^/]*@)?(\[[^\]]+\]|[^:/]+)(?::(\d+))?\/?$/i;
const LOOPBACK = new Set(["localhost", "127.0.0.1", "[::1]"]);

/** The one spelling of a Postgres server's namespace, of the several that tools use. */
export function usualNamespace(namespace: string): string {
  const [, host, port = "5432"] = POSTGRES.exec(namespace) ?? [];
  if (!host) return namespace;
  const lower = host.toLowerCase();
  return `postgres://${LOOPBACK.has(lower) ? "localhost" : lower}:${port}`;
}
