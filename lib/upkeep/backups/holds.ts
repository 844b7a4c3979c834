import pg from "pg";

/**
 * SQL that makes a restored database safe beside stores that have moved on. It has forgotten later
 * publishes, rollbacks and rejections, and its watermarks have gone back, so nothing in it may go live
 * on the strength of a policy or an earlier approval.
 */
export function holdEverything(takenAt: string): string {
  const hold = pg.escapeLiteral(
    `Tidegate was restored from a backup of ${takenAt}, and does not know what was published since. Check that this data is not in the target already.`,
  );
  const undecided =
    "state IN ('writing', 'auditing', 'blocked', 'pending', 'stale', 'publishing', 'unknown') AND published_at IS NULL";
  return `
    UPDATE pipelines SET hold = concat_ws(' ', hold, ${hold}) WHERE store IS NOT NULL;
    UPDATE publishes SET hold = concat_ws(' ', hold, ${hold}) WHERE ${undecided};
    -- An approval counts for its own evidence only, so these stay on record and open no gate.
    UPDATE approvals SET evidence = ${pg.escapeLiteral(`before ${takenAt}: `)} || evidence
    WHERE publish_id IN (SELECT id FROM publishes WHERE ${undecided});
    -- It may have been sent after the backup, and is then settled from its receipt rather than sent again.
    UPDATE operations SET sent = true WHERE settled_at IS NULL;`;
}
