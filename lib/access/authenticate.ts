import { timingSafeEqual } from "node:crypto";
import { config } from "@/lib/platform/config";
import { unauthenticated } from "@/lib/platform/errors";
import { sha256 } from "@/lib/platform/ids";
import type { Actor } from "./actor";

const ADMIN_TOKEN: Actor = { kind: "admin_token", id: "admin-token", name: "Admin token", role: "admin" };

function isAdminToken(token: string): boolean {
  const expected = config.adminToken;
  return expected !== undefined && timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(expected)));
}

/** Who sent this `Authorization` header. Cheap enough to call for every lineage event. */
export async function authenticateBearer(header: string | null | undefined): Promise<Actor> {
  const token = /^Bearer +(\S+) *$/i.exec(header ?? "")?.[1];
  if (!token) throw unauthenticated("Sign in, or send a token as `Authorization: Bearer <token>`.");
  if (isAdminToken(token)) return ADMIN_TOKEN;
  throw unauthenticated("This token is not valid.");
}

export function authenticate(request: Request): Promise<Actor> {
  return authenticateBearer(request.headers.get("authorization"));
}
