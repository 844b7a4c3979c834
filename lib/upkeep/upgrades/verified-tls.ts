import type pg from "pg";
import { config } from "@/lib/platform/config";
import { splitUrl } from "@/lib/platform/db/tls";
import { canDecrypt, decrypt, encrypt } from "@/lib/platform/secrets";

/** The `sslmode` that does in libpq what 0.1.0 did with this URL, where that is not what the URL says. */
export function formerSslmode(url: string): "verify-full" | "require" | "disable" | undefined {
  const { query } = splitUrl(url);
  const hasFiles = ["sslrootcert", "sslcert", "sslkey"].some((name) => query.get(name));
  const said = query.get("sslmode") || (hasFiles ? "true" : query.get("ssl") || process.env.PGSSLMODE);
  if (said === "no-verify") return "require";
  if (said === "0") return "disable";
  if (query.get("uselibpqcompat") === "true" && query.get("sslmode")) return undefined;
  return said && said !== "disable" && said !== "verify-full" ? "verify-full" : undefined;
}

function withSslmode(text: string, mode: string): string {
  const url = new URL(text);
  url.searchParams.set("sslmode", mode);
  url.searchParams.delete("ssl");
  // Beside a root certificate, `require` verifies.
  if (mode === "require") url.searchParams.delete("sslrootcert");
  return url.href;
}

/** 0.1.0 verified the server's certificate and name under every `sslmode`. A saved store goes on doing so. */
export async function keepStoresVerified(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query<{ name: string; settings: { url: string }; encrypted: string }>(
    "SELECT name, settings, encrypted FROM stores WHERE kind = 'postgres'",
  );
  for (const { name, settings, encrypted } of rows) {
    const mode = formerSslmode(settings.url);
    if (!mode) continue;
    if (!canDecrypt(encrypted, config.secret)) {
      throw new Error(
        `Cannot upgrade store \`${name}\`, which was saved under another TIDEGATE_SECRET. Start with that secret, or first save the store again in the earlier release.`,
      );
    }
    const whole: { url: string } = JSON.parse(decrypt(encrypted, `store \`${name}\``));
    await client.query("UPDATE stores SET settings = $2, encrypted = $3 WHERE name = $1", [
      name,
      { ...settings, url: withSslmode(settings.url, mode) },
      encrypt(JSON.stringify({ ...whole, url: withSslmode(whole.url, mode) })),
    ]);
  }
}
