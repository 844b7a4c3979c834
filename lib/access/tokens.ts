import { randomBytes } from "node:crypto";
import type { PipelineToken } from "@/lib/generated/prisma/client";
import { db, transaction } from "@/lib/platform/db";
import { invalid, notFound, unauthenticated } from "@/lib/platform/errors";
import { newId, sha256 } from "@/lib/platform/ids";
import { type Page, type PageQuery, toPage } from "@/lib/platform/paging";
import { logAction } from "./action-log";
import type { Actor } from "./actor";
import type { CreatedToken, NewToken, TokenView } from "./views";

const LAST_USE_PRECISION_MS = 60_000;

function stateOf({ revokedAt, expiresAt }: PipelineToken): TokenView["state"] {
  if (revokedAt) return "revoked";
  return expiresAt && expiresAt <= new Date() ? "expired" : "active";
}

function toView(token: PipelineToken): TokenView {
  const { id, name, prefix, pipelines, createdBy } = token;
  return {
    id,
    name,
    prefix,
    scope: token.scope as TokenView["scope"],
    pipelines,
    createdBy,
    state: stateOf(token),
    createdAt: token.createdAt.toISOString(),
    expiresAt: token.expiresAt?.toISOString() ?? null,
    lastUsedAt: token.lastUsedAt?.toISOString() ?? null,
    revokedAt: token.revokedAt?.toISOString() ?? null,
  };
}

export async function createToken(actor: Actor, wanted: NewToken): Promise<CreatedToken> {
  const expiresAt = wanted.expiresAt ? new Date(wanted.expiresAt) : null;
  if (expiresAt && expiresAt <= new Date()) {
    throw invalid("`expiresAt` is in the past. Give a later time, or none for a token that does not expire.");
  }
  const { name, scope } = wanted;
  if (scope === "metrics" && wanted.pipelines.length > 0) {
    throw invalid(
      "A metrics token reads the metrics of all pipelines and writes to none. Leave out `pipelines`.",
    );
  }
  // 192 random bits cannot be guessed, so a fast hash is enough.
  const token = `tg_${randomBytes(24).toString("hex")}`;
  const details = { name, scope, pipelines: [...new Set(wanted.pipelines)], expiresAt };
  const id = `token_${newId()}`;
  return transaction(async (tx) => {
    const created = await tx.pipelineToken.create({
      data: { id, ...details, hash: sha256(token), prefix: token.slice(0, 9), createdBy: actor.name },
    });
    await logAction(tx, actor, { action: "token.create", subjectId: id, details });
    return { ...toView(created), token };
  });
}

export async function listTokens({ cursor, limit }: PageQuery): Promise<Page<TokenView>> {
  const tokens = await db().pipelineToken.findMany({
    where: cursor ? { serial: { lt: BigInt(cursor) } } : {},
    orderBy: { serial: "desc" },
    take: limit + 1,
  });
  const { items, next } = toPage(tokens, limit, (token) => String(token.serial));
  return { items: items.map(toView), next };
}

export function revokeToken(actor: Actor, id: string): Promise<TokenView> {
  return transaction(async (tx) => {
    const { count } = await tx.pipelineToken.updateMany({
      where: { id, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    const token = await tx.pipelineToken.findUnique({ where: { id } });
    if (!token) throw notFound(`There is no token \`${id}\`.`);
    if (count)
      await logAction(tx, actor, { action: "token.revoke", subjectId: id, details: { name: token.name } });
    return toView(token);
  });
}

export async function authenticatePipelineToken(hash: string): Promise<Actor> {
  const token = await db().pipelineToken.findUnique({ where: { hash } });
  if (!token) throw unauthenticated("This token is not valid.");
  const { id, name, pipelines, lastUsedAt } = token;
  const state = stateOf(token);
  if (state !== "active") {
    throw unauthenticated(`The token \`${name}\` is ${state}. An admin can create another under Settings.`);
  }
  if (!lastUsedAt || Date.now() - lastUsedAt.getTime() > LAST_USE_PRECISION_MS) {
    await db().pipelineToken.updateMany({ where: { id, lastUsedAt }, data: { lastUsedAt: new Date() } });
  }
  if (token.scope === "metrics") return { kind: "metrics_token", id, name };
  return { kind: "pipeline_token", id, name, pipelines };
}
