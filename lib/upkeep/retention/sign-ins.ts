import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db/client";

const BATCH = 1000;

/** Removes what can no longer sign anyone in. It pauses after each batch. */
export async function* expireSignIns(): AsyncGenerator<void> {
  for (const table of ["sessions", "verifications"].map(Prisma.raw)) {
    const remove = (): Promise<number> => db().$executeRaw`
      DELETE FROM ${table} WHERE id IN (
        SELECT id FROM ${table} WHERE expires_at < now() LIMIT ${BATCH}::int FOR UPDATE SKIP LOCKED)`;
    while ((await remove()) > 0) yield;
  }
}
