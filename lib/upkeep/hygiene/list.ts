import { type Page, type PageQuery, toPage } from "@/lib/model/common/paging";
import type {
  BypassView,
  HygieneCounts,
  HygieneView,
  PastRetention,
  UnownedBranch,
} from "@/lib/model/upkeep/hygiene";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { db } from "@/lib/platform/db/client";
import { versionOf } from "@/lib/publishes/record/records";
import { openBypasses } from "@/lib/reliability/incidents/bypass";

const PAST_RETENTION = { releasedAt: { not: null }, removedAt: null };

/** As of the last round: it asks no store. An unowned branch belongs to no pipeline, so it counts for each of its store's. */
export async function countHygiene(pipelineName?: string): Promise<HygieneCounts> {
  const ofStore = pipelineName ? { store: { pipelines: { some: { name: pipelineName } } } } : {};
  const [pastRetention, unownedBranches] = await Promise.all([
    db().publish.count({ where: { ...PAST_RETENTION, pipelineName } }),
    db().unownedBranch.count({ where: ofStore }),
  ]);
  return { pastRetention, unownedBranches };
}

export async function showHygiene(): Promise<HygieneView> {
  const stores = await db().store.findMany({
    select: { name: true, survey: true },
    orderBy: { name: "asc" },
  });
  return {
    ...(await countHygiene()),
    stores: stores.map(({ name, survey }) => ({
      name,
      checkedAt: survey?.checkedAt.toISOString() ?? null,
      fault: survey?.fault ?? null,
    })),
  };
}

export async function listPastRetention({ cursor, limit }: PageQuery): Promise<Page<PastRetention>> {
  const rows = await db().publish.findMany({
    where: { ...PAST_RETENTION, seq: { gt: BigInt(cursor ?? 0) } },
    orderBy: { seq: "asc" },
    take: limit + 1,
  });
  const { items, next } = toPage(rows, limit, ({ seq }) => String(seq));
  return {
    next,
    items: items.map((publish) => ({
      ...publish,
      publishId: publish.id,
      pipeline: publish.pipelineName,
      store: publish.storeName,
      version: publish.version ? versionOf(publish).id : null,
      releasedAt: (publish.releasedAt ?? publish.stateAt).toISOString(),
      fault: publish.removalFault,
    })),
  };
}

export async function listUnownedBranches({ cursor, limit }: PageQuery): Promise<Page<UnownedBranch>> {
  const rows = await db().unownedBranch.findMany({
    where: { id: { gt: BigInt(cursor ?? 0) } },
    orderBy: { id: "asc" },
    take: limit + 1,
  });
  const { items, next } = toPage(rows, limit, ({ id }) => String(id));
  return {
    next,
    items: items.map(({ storeName, name, firstSeenAt }) => ({
      store: storeName,
      name,
      firstSeenAt: firstSeenAt.toISOString(),
    })),
  };
}

export async function listBypasses(pipelineName: string): Promise<Page<BypassView>> {
  await findPipeline(db(), pipelineName);
  return { items: await openBypasses(pipelineName), next: null };
}
