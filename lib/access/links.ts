import { randomBytes } from "node:crypto";
import { type Actor, SYSTEM } from "@/lib/model/access/actor";
import type { InvitationView, LinkUse, LinkView, NewUser, UserView } from "@/lib/model/access/users";
import { durationMs } from "@/lib/model/common/duration";
import { conflict, invalid, notFound } from "@/lib/model/common/errors";
import { config } from "@/lib/platform/config";
import { db, type Tx } from "@/lib/platform/db/client";
import { newId, sha256 } from "@/lib/platform/ids";
import { logAction } from "./action-log";
import { forgetSignInAttempts } from "./throttle";
import { changeUsers, createUser, getUser, hasAdmin, userActor } from "./users";

const LINK_LIFETIME_MS = durationMs("3d");

async function issueLink(tx: Tx, issuer: Actor, userId?: string): Promise<Omit<InvitationView, "user">> {
  const code = randomBytes(24).toString("hex");
  const expiresAt = new Date(Date.now() + LINK_LIFETIME_MS);
  await tx.oneTimeLink.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  await tx.oneTimeLink.create({ data: { hash: sha256(code), userId, issuerId: issuer.id, expiresAt } });
  // A fragment stays in the browser, and so out of the logs of proxies.
  return { link: `${config.publicUrl}/setup#${code}`, expiresAt: expiresAt.toISOString() };
}

/** A link that creates the first admin, unless there is one. Links from other starts and replicas stay good. */
export function issueFirstAdminLink(): Promise<string | undefined> {
  return changeUsers(async (tx) => ((await hasAdmin(tx)) ? undefined : (await issueLink(tx, SYSTEM)).link));
}

export function inviteUser(actor: Actor, newUser: NewUser): Promise<InvitationView> {
  return changeUsers(async (tx) => {
    const user = await createUser(tx, newUser);
    await logAction(tx, actor, { action: "user.invite", subjectId: user.id, details: newUser });
    return { user, ...(await issueLink(tx, actor, user.id)) };
  });
}

/** Replaces the user's link. Their password goes on working until the new link is used. */
export function issuePasswordLink(actor: Actor, id: string): Promise<InvitationView> {
  return changeUsers(async (tx) => {
    const user = await getUser(tx, id);
    if (user.state === "deactivated") {
      throw conflict("deactivated", `${user.name} is deactivated. Reactivate the user first.`);
    }
    await tx.oneTimeLink.deleteMany({ where: { userId: id } });
    await logAction(tx, actor, { action: "user.issue_link", subjectId: id, details: { email: user.email } });
    return { user, ...(await issueLink(tx, actor, id)) };
  });
}

/** The user whom a usable link is for, or null if it is for the first admin. */
async function holderOf(tx: Tx, code: string): Promise<UserView | null> {
  const link = await tx.oneTimeLink.findUnique({
    where: { hash: sha256(code), expiresAt: { gt: new Date() } },
  });
  if (link?.userId) return getUser(tx, link.userId);
  const adminExists = await hasAdmin(tx);
  if (link && !adminExists) return null;
  const wayOut = adminExists
    ? "Sign in, or ask an admin for a new one."
    : "Restart Tidegate to print a new one.";
  throw notFound(`This link is used, expired or incomplete. ${wayOut}`);
}

export async function inspectLink(code: string): Promise<LinkView> {
  const user = await holderOf(db(), code);
  if (!user) return { purpose: "first_admin", email: null };
  return { purpose: user.state === "invited" ? "invitation" : "password_reset", email: user.email };
}

async function createFirstAdmin(tx: Tx, { name, email }: LinkUse): Promise<UserView> {
  if (!name || !email) throw invalid("The first admin needs a `name` and an `email`.");
  const admin = await createUser(tx, { name, email, role: "admin" });
  await tx.oneTimeLink.deleteMany({ where: { userId: null } });
  await logAction(tx, userActor(admin), { action: "user.set_up", subjectId: admin.id, details: { email } });
  return admin;
}

/** Spends a link: sets the password, and signs the user out everywhere. */
export async function redeemLink(use: LinkUse): Promise<UserView> {
  // Hashing is slow on purpose, so it is neither done for a bad link nor under the lock.
  await holderOf(db(), use.code);
  const { hashPassword } = await import("better-auth/crypto");
  const password = await hashPassword(use.password);

  return changeUsers(async (tx) => {
    const user = (await holderOf(tx, use.code)) ?? (await createFirstAdmin(tx, use));
    const credential = { providerId: "credential", accountId: user.id };
    await tx.account.upsert({
      where: { providerId_accountId: credential },
      create: { id: newId(), userId: user.id, ...credential, password },
      update: { password },
    });
    await tx.oneTimeLink.deleteMany({ where: { userId: user.id } });
    await tx.session.deleteMany({ where: { userId: user.id } });
    await forgetSignInAttempts(tx, user.email);
    await logAction(tx, userActor(user), { action: "user.set_password", subjectId: user.id });
    return getUser(tx, user.id);
  });
}
