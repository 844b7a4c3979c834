import { setting } from "./settings.mjs";

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

/** Settings, read on use, since start-up fills in their defaults through the environment. */
export const config = {
  get databaseUrl(): string {
    return required("DATABASE_URL");
  },
  get secret(): string {
    return required("TIDEGATE_SECRET");
  },
  get adminToken(): string | undefined {
    return process.env.TIDEGATE_ADMIN_TOKEN || undefined;
  },
  /** How often stores are cleaned up, and asked for bypasses. */
  get watchSeconds(): number {
    return Number(setting("TIDEGATE_WATCH_SECONDS"));
  },
  /** The address at which people reach the dashboard, with no trailing slash. */
  get publicUrl(): string {
    return required("TIDEGATE_PUBLIC_URL").replace(/\/+$/, "");
  },
};
