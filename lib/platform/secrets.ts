import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { conflict } from "@/lib/model/common/errors";
import { config } from "./config";

const FORMAT = "v1";

function key(secret = config.secret): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "", "tidegate secrets at rest", 32));
}

export function encrypt(plain: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key(), nonce);
  const body = Buffer.concat([cipher.update(plain, "utf8"), cipher.final()]);
  return `${FORMAT}.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url")}`;
}

function open(encrypted: string, secret?: string): string {
  const bytes = Buffer.from(encrypted.slice(FORMAT.length + 1), "base64url");
  const decipher = createDecipheriv("aes-256-gcm", key(secret), bytes.subarray(0, 12));
  decipher.setAuthTag(bytes.subarray(12, 28));
  return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString("utf8");
}

export function canDecrypt(encrypted: string, secret: string): boolean {
  try {
    open(encrypted, secret);
    return true;
  } catch {
    return false;
  }
}

/** `what` names the owner of the secret in the error, such as "store `warehouse`". */
export function decrypt(encrypted: string, what: string): string {
  try {
    return open(encrypted);
  } catch {
    throw conflict(
      "secret_changed",
      `Cannot decrypt ${what}: it was saved under another TIDEGATE_SECRET. Restore that secret, or save it again.`,
    );
  }
}
