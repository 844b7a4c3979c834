import { pick } from "es-toolkit";
import type { Prisma } from "@/lib/generated/prisma/client";
import type { Actor, Role } from "@/lib/model/access/actor";
import {
  type MeView,
  type NewUser,
  RoleName,
  type UserChange,
  type UserView,
} from "@/lib/model/access/users";
import { conflict, notFound } from "@/lib/model/common/errors";
import { type Page, type PageQuery, toPage } from "@/lib/model/common/paging";
import { db, lockName, type Tx, transaction } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { logAction } from "./action-log";
import { PROVIDER_ID } from "./oidc/settings";
import { revokeTokens } from "./tokens";

const include = { accounts: { select: { providerId: true } } } as const;
type UserRow = Prisma.UserGetPayload<{ include: typeof include }>;

function stateOf({ deactivatedAt, accounts }: UserRow): UserView["state"] {
  if (deactivatedAt) return "deactivated";
  return accounts.length > 0 ? "active" : "invited";
}

function toView(user: UserRow): UserView {
  const { role, accounts, createdAt } = user;
  return {
    ...pick(user, ["id", "name", "email", "groups"]),
    role: RoleName.parse(role),
    state: stateOf(user),
    singleSignOn: accounts.some(({ providerId }) => providerId === PROVIDER_ID),
    createdAt: createdAt.toISOString(),
  };
}

export function userActor({ id, name, role }: { id: string; name: string; role: string }): Actor {
  return { kind: "user", id, name, role: RoleName.parse(role) };
}

/** Changes to users take turns, which is what keeps one first admin and never loses the last. */
export function changeUsers<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    await lockName(tx, "users");
    return work(tx);
  });
}

/** Whether an admin can sign in. One who is only invited does not count. */
export async function hasAdmin(tx: Tx = db(), besidesId?: string): Promise<boolean> {
  const where = { id: { not: besidesId }, role: "admin", deactivatedAt: null, accounts: { some: {} } };
  return (await tx.user.count({ where })) > 0;
}

export async function getUser(tx: Tx, id: string): Promise<UserView> {
  const user = await tx.user.findUnique({ where: { id }, include });
  if (!user) throw notFound(`There is no user \`${id}\`.`);
  return toView(user);
}

export async function createUser(tx: Tx, user: NewUser): Promise<UserView> {
  if (await tx.user.count({ where: { email: user.email } })) {
    throw conflict(
      "email_taken",
      `${user.email} is already a user. Change that user, or use another address.`,
    );
  }
  const { id } = await tx.user.create({ data: { id: `user_${newId()}`, ...user } });
  return getUser(tx, id);
}

export async function listUsers({ cursor, limit }: PageQuery): Promise<Page<UserView>> {
  const where = { email: { gt: cursor } };
  const users = await db().user.findMany({ where, include, orderBy: { email: "asc" }, take: limit + 1 });
  return toPage(users.map(toView), limit, (user) => user.email);
}

export async function describeActor(actor: Actor): Promise<MeView> {
  const user = actor.kind === "user" ? await getUser(db(), actor.id) : undefined;
  const pipelines = actor.kind === "pipeline_token" ? [...actor.pipelines] : null;
  return { role: null, ...actor, email: user?.email ?? null, pipelines };
}

export async function setRole(tx: Tx, actor: Actor, user: UserView, role: Role): Promise<void> {
  const { id, email } = user;
  if (role === user.role) return;
  await tx.user.update({ where: { id }, data: { role } });
  // A link that a former admin kept would be a way back in, as someone else.
  await tx.oneTimeLink.deleteMany({ where: { issuerId: id } });
  await logAction(tx, actor, {
    action: "user.change_role",
    subjectId: id,
    details: { email, from: user.role, to: role },
  });
}

/** Ends a user's sessions, personal tokens and links, both those for them and those that they made. */
export async function endAccess(tx: Tx, actor: Actor, userId: string): Promise<void> {
  await tx.session.deleteMany({ where: { userId } });
  await tx.oneTimeLink.deleteMany({ where: { OR: [{ userId }, { issuerId: userId }] } });
  await revokeTokens(tx, actor, { userId });
}

export function updateUser(actor: Actor, id: string, change: UserChange): Promise<UserView> {
  return changeUsers(async (tx) => {
    const before = await getUser(tx, id);
    const wasActive = before.state !== "deactivated";
    const { name = before.name, role = before.role, active = wasActive } = change;
    const deactivatedAt = active ? null : new Date();
    await tx.user.update({
      where: { id },
      data: { name, ...(active !== wasActive && { deactivatedAt }) },
    });

    const losesAdmin = before.role === "admin" && before.state === "active" && (!active || role !== "admin");
    if (losesAdmin && !(await hasAdmin(tx, id))) {
      throw conflict("last_admin", `${before.name} is the last admin. Make another user an admin first.`);
    }
    if (!active) await endAccess(tx, actor, id);

    const record = (verb: string, details: object) =>
      logAction(tx, actor, {
        action: `user.${verb}`,
        subjectId: id,
        details: { email: before.email, ...details },
      });
    if (name !== before.name) await record("rename", { from: before.name, to: name });
    await setRole(tx, actor, before, role);
    if (active !== wasActive) await record(active ? "reactivate" : "deactivate", {});
    return getUser(tx, id);
  });
}
