import type { Store as StoreRow } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import type { Store, StoreInfo } from "./store";

function addressOf(settings: unknown, store: StoreInfo): string {
  const { url = "" } = settings as { url?: string };
  return JSON.stringify([URL.parse(url)?.host, store.dataset("", ""), store.scopeOf?.("")]);
}

/**
 * Which database a store names, once it is saved again. A new address is a new database, with none of the
 * old one's rows, unless it holds the last thing that we did in one: then it is that one, moved or failed over.
 */
export async function siteOf(
  saved: StoreRow,
  before: StoreInfo,
  settings: unknown,
  store: Store,
): Promise<string> {
  // An external store has no address, only a name in lineage.
  if (store.confirmation || addressOf(saved.settings, before) === addressOf(settings, store))
    return saved.site;
  const latest = await db().$queryRaw<{ site: string; id: string }[]>`
    SELECT site, id FROM (
      SELECT DISTINCT ON (p.site) p.site, o.id, o.seq FROM operations o JOIN publishes p ON p.id = o.publish_id
      WHERE o.store = ${saved.name} AND o.state = 'applied' AND o.receipt <> '{}' ORDER BY p.site, o.seq DESC) AS last
    ORDER BY seq DESC`;
  for (const { site, id } of latest) if (await store.hasReceipt?.(id)) return site;
  return newId();
}
