import { prismaAdapter } from "better-auth/adapters/prisma";
import { betterAuth } from "better-auth/minimal";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db";
import { log } from "@/lib/platform/log";

const SESSION_SECONDS = 14 * 24 * 3600;

function createAuth() {
  return betterAuth({
    secret: config.secret,
    // An https address also marks the cookie Secure.
    baseURL: new URL(config.publicUrl).origin,
    database: prismaAdapter(db(), { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: {
      additionalFields: {
        role: { type: "string", input: false, defaultValue: "viewer" },
        deactivatedAt: { type: "date", input: false, required: false },
      },
    },
    // Pages poll, so a session that renewed itself on use would last as long as its tab.
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    databaseHooks: {
      session: {
        create: {
          before: async ({ userId }) =>
            (await db().user.count({ where: { id: userId, deactivatedAt: null } })) > 0,
        },
      },
    },
    advanced: { cookiePrefix: "tidegate" },
    telemetry: { enabled: false },
    logger: { log: (_level, message) => log.debug(`better-auth: ${message}`) },
  });
}

let instance: ReturnType<typeof createAuth> | undefined;

/** better-auth's server calls. Its HTTP handler is not mounted, so only what a route calls can be reached. */
export function auth(): ReturnType<typeof createAuth>["api"] {
  instance ??= createAuth();
  return instance.api;
}
