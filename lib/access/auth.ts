import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { betterAuth } from "better-auth/minimal";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db/client";
import { log } from "@/lib/platform/log";

const SESSION_SECONDS = 14 * 24 * 3600;

/** What sign-in by password and single sign-on share, so that either's session is read alike. */
export function authOptions(sessionSeconds: number) {
  return {
    secret: config.secret,
    // An https address also marks the cookie Secure.
    baseURL: new URL(config.publicUrl).origin,
    database: prismaAdapter(db(), { provider: "postgresql" }),
    user: {
      additionalFields: {
        role: { type: "string", input: false, defaultValue: "viewer" },
        deactivatedAt: { type: "date", input: false, required: false },
      },
    },
    // Pages poll, so a session that renewed itself on use would last as long as its tab.
    session: { expiresIn: sessionSeconds, disableSessionRefresh: true },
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
  } satisfies BetterAuthOptions;
}

function createAuth() {
  return betterAuth({
    ...authOptions(SESSION_SECONDS),
    emailAndPassword: { enabled: true, disableSignUp: true },
  });
}

// It holds the database's client, so it lasts no longer than that.
const instances = new WeakMap<object, ReturnType<typeof createAuth>>();

/** better-auth's server calls. Its HTTP handler is not mounted, so only what a route calls can be reached. */
export function auth(): ReturnType<typeof createAuth>["api"] {
  const instance = instances.get(db()) ?? createAuth();
  instances.set(db(), instance);
  return instance.api;
}
