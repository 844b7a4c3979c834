import { randomBytes } from "node:crypto";
import { makeSignature } from "better-auth/crypto";
import type { Role } from "@/lib/model/access/actor";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db/client";
import { newId, sha256 } from "@/lib/platform/ids";
import { PIPELINE_NAMES } from "./shop/pipelines";

/** Long enough for a load on a slow machine. It matters only if the process is killed midway. */
const LIFETIME_MS = 10 * 60_000;

/** The action log knows the sample's entries by this prefix. */
export const CALLER_IDS = { admin: "sample_admin", approver: "sample_approver", writer: "sample_writer" };

export type Caller = <Reply>(method: "GET" | "POST" | "PUT", path: string, body?: unknown) => Promise<Reply>;
export type Callers = Record<keyof typeof CALLER_IDS, Caller>;

function caller(serverUrl: string, credential: Record<string, string>, signal?: AbortSignal): Caller {
  const headers = { ...credential, "content-type": "application/json" };
  return async (method, path, body) => {
    signal?.throwIfAborted();
    const response = await fetch(`${serverUrl}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(`${method} ${path} got ${response.status}: ${reply.error?.message}`);
    return reply;
  };
}

/** A session and no password: nobody can sign in as this user, and it never counts as the first admin. */
async function signedIn(
  role: Role & keyof typeof CALLER_IDS,
  expiresAt: Date,
): Promise<Record<string, string>> {
  const token = randomBytes(24).toString("hex");
  await db().user.create({
    data: {
      id: CALLER_IDS[role],
      name: `Sample ${role}`,
      email: `${role}@sample.invalid`,
      role,
      sessions: { create: { id: newId(), token, expiresAt } },
    },
  });
  const name = `${config.publicUrl.startsWith("https:") ? "__Secure-" : ""}tidegate.session_token`;
  return { cookie: `${name}=${encodeURIComponent(`${token}.${await makeSignature(token, config.secret)}`)}` };
}

async function pipelineToken(expiresAt: Date): Promise<Record<string, string>> {
  const token = `tg_${randomBytes(24).toString("hex")}`;
  await db().pipelineToken.create({
    data: {
      id: CALLER_IDS.writer,
      name: "Sample scheduler",
      hash: sha256(token),
      prefix: token.slice(0, 9),
      pipelines: PIPELINE_NAMES,
      createdBy: "Sample admin",
      expiresAt,
    },
  });
  return { authorization: `Bearer ${token}` };
}

/** Those who call the API while the sample loads. Their credentials stay in this process's memory. */
export async function createCallers(serverUrl: string, signal?: AbortSignal): Promise<Callers> {
  const expiresAt = new Date(Date.now() + LIFETIME_MS);
  return {
    admin: caller(serverUrl, await signedIn("admin", expiresAt), signal),
    approver: caller(serverUrl, await signedIn("approver", expiresAt), signal),
    writer: caller(serverUrl, await pipelineToken(expiresAt), signal),
  };
}

export async function removeCallers(): Promise<void> {
  await db().user.deleteMany({ where: { id: { in: [CALLER_IDS.admin, CALLER_IDS.approver] } } });
  await db().pipelineToken.deleteMany({ where: { id: CALLER_IDS.writer } });
}
