import { truncate } from "@/lib/model/common/text";
import type { Bypass, WatchedTable } from "../../store";
import { mapFewAtOnce } from "../concurrently";
import type { Commit, Nessie } from "./api";
import { findTarget } from "./branch";
import { type Key, keyText, rowsMark } from "./content";
import { recoverReceipt } from "./receipts";
import { pinsOf } from "./version";

async function lastChange(
  nessie: Nessie,
  head: string,
  since: string,
  key: Key,
): Promise<Commit | undefined> {
  for await (const commit of nessie.history(head, { withChanges: true })) {
    if (commit.hash === since) break;
    if (commit.changes.some((change) => keyText(change.key) === keyText(key))) return commit;
  }
  return undefined;
}

function describe(table: string, isDropped: boolean, commit: Commit | undefined): string {
  const what = `\`${table}\` was ${isDropped ? "dropped" : "changed"}`;
  if (!commit || commit.properties["tidegate.operation"]) {
    return `${what} when its branch was assigned to another commit.`;
  }
  const { hash, author, at, message } = commit;
  const source = [`in commit ${hash.slice(0, 12)}`, author && `by ${author}`, at && `at ${at}`];
  return `${what} ${source.filter(Boolean).join(" ")}: "${truncate(message, 200)}".`;
}

export async function findBypasses(nessie: Nessie, target: string, watched: WatchedTable[]) {
  const head = await findTarget(nessie, target);
  const found = await mapFewAtOnce(watched, async ({ name, last, receipt }): Promise<Bypass[]> => {
    const key = pinsOf(last).find((pin) => pin.name === name)?.key;
    const recovered = await recoverReceipt(nessie, head.hash, { id: last.id, receipt });
    const left = recovered?.hash ?? (last.kind === "publish" ? last.version.id : undefined);
    if (!key || !left || left === head.hash) return [];
    const [[expected], [current]] = await Promise.all([
      nessie.contents(left, [key]),
      nessie.contents(head.hash, [key]),
    ]);
    if (rowsMark(expected) === rowsMark(current)) return [];
    const description = describe(name, !current, await lastChange(nessie, head.hash, left, key));
    return [{ table: name, mark: rowsMark(current), description }];
  });
  return found.flat();
}
