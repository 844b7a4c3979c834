import { issuePasswordLink } from "@/lib/access/links";
import type { Actor } from "@/lib/model/access/actor";
import type { InvitationView } from "@/lib/model/access/users";
import { listNames } from "@/lib/model/common/text";
import { closeDatabase, db } from "@/lib/platform/db/client";
import { homeFolder } from "@/lib/platform/home";
import { visitPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { openDatabase } from "./database";
import { localUrl } from "./settings.mjs";

const COMMAND_LINE: Actor = { kind: "system", id: "command-line", name: "Server's command line" };

async function findUserId(email: string): Promise<string> {
  const user = await db().user.findUnique({ where: { email: email.trim().toLowerCase() } });
  if (user) return user.id;
  const admins = await db().user.findMany({ where: { role: "admin", deactivatedAt: null } });
  const wayOut =
    admins.length > 0
      ? `The admins are ${listNames(admins.map((admin) => admin.email))}.`
      : "There is no admin either: start Tidegate, and it prints a link that creates one.";
  throw new Error(`There is no user with the address ${email}. ${wayOut}`);
}

/** Goes straight to the database, so it needs no token, and works whether or not the server runs. */
export async function resetPassword(email: string): Promise<InvitationView> {
  const { env } = process;
  const database = await (env.DATABASE_URL ? openDatabase : visitPrivatePostgres)(homeFolder());
  env.DATABASE_URL = database.url;
  env.TIDEGATE_PUBLIC_URL ||= localUrl({
    host: env.HOST?.trim() || "127.0.0.1",
    port: Number(env.PORT) || 4700,
  });
  try {
    return await issuePasswordLink(COMMAND_LINE, await findUserId(email));
  } finally {
    await closeDatabase();
    await database.stop();
  }
}
