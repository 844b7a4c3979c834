import { describeDuration } from "@/lib/model/common/duration";
import { AppError } from "@/lib/model/common/errors";
import { db, type Tx } from "@/lib/platform/db/client";
import { sha256 } from "@/lib/platform/ids";

export const MAX_SIGN_IN_ATTEMPTS = 10;
const WINDOW_SECONDS = 10 * 60;

/**
 * Counts an attempt before its password is checked, so that parallel guesses cannot outrun the limit.
 * An address with no user counts alike, so that a refusal does not tell which ones exist.
 */
export async function countSignInAttempt(email: string): Promise<void> {
  await db().$executeRaw`DELETE FROM sign_in_throttles WHERE resets_at <= now()`;
  const [{ attempts, seconds }] = await db().$queryRaw<[{ attempts: number; seconds: number }]>`
    INSERT INTO sign_in_throttles AS throttle (email_hash, attempts, resets_at)
    VALUES (${sha256(email)}, 1, now() + make_interval(secs => ${WINDOW_SECONDS}))
    ON CONFLICT (email_hash) DO UPDATE SET attempts = throttle.attempts + 1
    RETURNING attempts, greatest(1, extract(epoch FROM resets_at - now()))::int AS seconds`;
  if (attempts <= MAX_SIGN_IN_ATTEMPTS) return;
  throw new AppError(
    429,
    "too_many_attempts",
    `Too many failed sign-ins for this address. Try again in ${describeDuration(seconds * 1000)}, or ask an admin for a password link.`,
    { "retry-after": String(seconds) },
  );
}

export async function forgetSignInAttempts(tx: Tx, email: string): Promise<void> {
  await tx.signInThrottle.deleteMany({ where: { emailHash: sha256(email) } });
}
