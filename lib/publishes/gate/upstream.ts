import { datasetOfResult, subjectOf } from "@/lib/audits/reports/observed";
import type { Incident, LineageNode, Publish } from "@/lib/generated/prisma/client";
import { fileIncidentsOn } from "@/lib/lineage/graph/file-incidents";
import { overlaps, publishersOf } from "@/lib/lineage/graph/reads";
import { type Source, sourcesOf } from "@/lib/lineage/graph/sources";
import { groupBy } from "@/lib/model/common/group-by";
import type { UpstreamFault } from "@/lib/model/publishes/publish";
import type { Tx } from "@/lib/platform/db/client";
import { findEntitled } from "./reporters";

/** `truncated` is set if something is amiss somewhere, and the walk was cut off before it could tell where. */
export type Upstream = { faults: UpstreamFault[]; truncated: boolean };

/** Publishes of other pipelines that have been taken back, or are on their way. */
const withdrawnElsewhere = ({ pipelineName }: Publish) => ({
  pipelineName: { not: pipelineName },
  OR: [{ state: "rolled_back" as const }, { state: { in: ["rolling_back" as const, "unknown" as const] } }],
  publishedAt: { not: null },
});

const subjectOfName = ({ namespace, name }: LineageNode): string =>
  subjectOf(datasetOfResult({ pipelineName: null, datasetNamespace: namespace }, name));

/** Where the answer is no, lineage need not be read. */
async function isAnythingAmiss(tx: Tx, publish: Publish): Promise<boolean> {
  const select = { id: true };
  return Boolean(
    (await tx.incident.findFirst({ where: { endedAt: null }, select })) ??
      (await tx.publish.findFirst({ where: withdrawnElsewhere(publish), select })),
  );
}

function nameOf({ dataset, path: [read] }: Source): string {
  return `\`${dataset.name}\`${read ? ` (through \`${read.name}\`)` : ""}`;
}

/** What is wrong with the datasets that a publish was built from, its own pipeline's tables apart. */
export async function upstreamOf(tx: Tx, publish: Publish): Promise<Upstream> {
  if (!(await isAnythingAmiss(tx, publish))) return { faults: [], truncated: false };
  const { sources, truncated } = await sourcesOf(tx, publish);
  if (sources.length === 0) return { faults: [], truncated };

  const inputs = groupBy(sources, ({ dataset }) => dataset.id);
  const ids = [...inputs.keys()];
  const publishers = await publishersOf(tx, ids);
  const names = groupBy(
    await tx.lineageNode.findMany({ where: { canonicalId: { in: ids } } }),
    ({ canonicalId }) => canonicalId,
  );
  const open = await tx.incident.findMany({ where: { endedAt: null }, orderBy: { openedAt: "asc" } });
  const fromFiles = await fileIncidentsOn(tx, ids);
  const isEntitled = await findEntitled(tx);
  const earliest = new Date(Math.min(...sources.map(({ from }) => from.getTime())));
  const withdrawn = await tx.publish.findMany({
    where: {
      AND: withdrawnElsewhere(publish),
      pipelineName: { in: publishers.map(({ pipeline }) => pipeline) },
      OR: [{ rolledBackAt: null }, { rolledBackAt: { gte: earliest } }],
    },
    include: { tables: { select: { name: true } } },
    orderBy: { seq: "desc" },
  });

  const faults = [...inputs].flatMap(([id, reads]): UpstreamFault[] => {
    const all = publishers.filter((publisher) => publisher.id === id);
    const others = all.filter(({ pipeline }) => pipeline !== publish.pipelineName);
    const isOwn = others.length < all.length;
    const subjects = names.get(id)?.map(subjectOfName) ?? [];
    const isOnIt = ({ id: incidentId, subject, pipelineName }: Incident): boolean =>
      subjects.includes(subject) ||
      others.some(({ pipeline }) => pipeline === pipelineName) ||
      fromFiles.some((found) => found.incidentId === incidentId && found.datasetId === id);
    const owners = all.map(({ pipeline }) => pipeline);
    const counts = (incident: Incident): boolean => owners.length === 0 || isEntitled(incident, owners);
    const incident = isOwn ? undefined : open.find((one) => isOnIt(one) && counts(one));

    for (const { id: publishId, key, pipelineName, tables, publishedAt, rolledBackAt } of withdrawn) {
      const wroteIt = others.some(
        ({ pipeline, table }) => pipeline === pipelineName && tables.some(({ name }) => name === table),
      );
      const live = { from: publishedAt as Date, until: rolledBackAt };
      const read = wroteIt && reads.find((one) => overlaps(one, live));
      if (!read) continue;
      const message = `It read ${nameOf(read)} as of \`${key}\`, which was rolled back.`;
      return [{ dataset: read.dataset, message, publishId, incidentId: incident?.id ?? null }];
    }
    const [read] = reads;
    if (!incident || !read) return [];
    const where = incident.pipelineName ? `, in \`${incident.pipelineName}\`` : "";
    const message = `Its input ${nameOf(read)} has an open incident${where}.`;
    return [{ dataset: read.dataset, message, publishId: null, incidentId: incident.id }];
  });
  return { faults, truncated };
}
