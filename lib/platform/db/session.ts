export const TRANSACTION_MS = 60_000;

/**
 * What every session on Tidegate's own database sets first, whatever its server, role or URL says. As options of the
 * connection they would be replaced by the URL's own, and a pooler would refuse them or drop them.
 *
 * Prisma reads and writes times without their offset. Locks are taken on the understanding that the next statement
 * sees what their last holder wrote. No query here runs long enough to repay compiling it.
 */
export const SESSION_SETTINGS = `
  SET timezone = 'UTC';
  SET datestyle = 'ISO, YMD';
  SET intervalstyle = 'postgres';
  SET extra_float_digits = 1;
  SET default_transaction_isolation = 'read committed';
  SET jit = off;
  -- Frees the locks of a replica that froze, or was cut off, in the middle of a transaction.
  SET idle_in_transaction_session_timeout = ${TRANSACTION_MS}`;
