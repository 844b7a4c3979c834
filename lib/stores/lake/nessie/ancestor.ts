const MOST_COMMITS_SEARCHED = 10_000;

/** A commit and its first parents, newest first. */
type History = (hash: string) => AsyncIterator<{ parents: string[] }, void>;

/** The branch's newest commit that the target has, with merged ones counted. Null if none is within reach. */
export async function commonAncestor(
  history: History,
  branch: string,
  target: string,
): Promise<string | null> {
  if (branch === target) return branch;
  const sideOf = (hash: string) => ({ seen: new Set([hash]), log: history(hash) });
  const [ours, theirs] = [sideOf(branch), sideOf(target)];
  async function stepBack({ seen, log }: typeof ours): Promise<string[]> {
    const { value } = await log.next();
    // A merged commit is newer than what it shares with the first parent, so it goes first.
    const parents = value ? [...value.parents].reverse() : [];
    for (const parent of parents) seen.add(parent);
    return parents;
  }

  for (let steps = 0; steps < MOST_COMMITS_SEARCHED; steps++) {
    const reached = (await Promise.all([stepBack(ours), stepBack(theirs)])).flat();
    if (reached.length === 0) break;
    if (reached.some((hash) => ours.seen.has(hash) && theirs.seen.has(hash))) {
      return [...ours.seen].find((hash) => theirs.seen.has(hash)) ?? null;
    }
  }
  return null;
}
