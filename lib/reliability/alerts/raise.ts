import type { AlertDestination, Pipeline } from "@/lib/generated/prisma/client";
import { storable, truncate } from "@/lib/model/common/text";
import type { AlertContent } from "@/lib/model/reliability/alerts";
import { config } from "@/lib/platform/config";
import { databaseNow, type Tx } from "@/lib/platform/db/client";
import { sha256 } from "@/lib/platform/ids";

/** Something that people should hear of. Names in `detail` and `production` are `backticked`. */
export type Notice = Pick<
  AlertContent,
  "kind" | "title" | "detail" | "production" | "productionAffected" | "pipeline"
> & {
  /** With the kind, what makes it the same thing again. A destination hears of each thing once. */
  cause: readonly (string | null)[];
  /** The page that it links to. */
  path: string;
  publishId?: string;
  incidentId?: string;
};

type Owned = Pick<Pipeline, "owner" | "tier">;
type Route = Pick<AlertDestination, "name" | "owners" | "tiers" | "waitingAfter">;

const UNOWNED: Owned = { owner: null, tier: null };

/** One line of bounded length, with nothing that reorders the text around it. */
const tidy = (text: string, length: number): string =>
  truncate(storable(text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim()), length);

export function contentOf(notice: Notice, at: Date, { owner, tier }: Owned = UNOWNED): AlertContent {
  const { kind, productionAffected, pipeline, publishId = null, incidentId = null } = notice;
  return {
    id: sha256(JSON.stringify([kind, ...notice.cause])).slice(0, 24),
    kind,
    at: at.toISOString(),
    title: tidy(notice.title, 150),
    detail: tidy(notice.detail, 2000),
    productionAffected,
    production: tidy(notice.production, 300),
    url: config.publicUrl + notice.path,
    pipeline,
    owner: owner && tidy(owner, 200),
    tier,
    publishId,
    incidentId,
  };
}

function takes({ owners, tiers }: Route, { owner, tier }: Owned): boolean {
  const ownerFits = owners.length === 0 || owners.some((one) => one.toLowerCase() === owner?.toLowerCase());
  return ownerFits && (tiers.length === 0 || (tier !== null && tiers.includes(tier)));
}

/** Lets a caller skip the work of wording a notice that no one would get. */
export const hasDestinations = async (tx: Tx): Promise<boolean> => (await tx.alertDestination.count()) > 0;

/**
 * Puts a notice in the outbox of each destination that takes it. Call this in the transaction that settles its
 * cause. It only inserts rows, so it never waits for a delivery.
 */
export async function raiseAlert(
  tx: Tx,
  notice: Notice,
  only: (route: Route) => boolean = () => true,
): Promise<void> {
  // The lock keeps a destination that is being deleted from failing the caller's transaction.
  const routes = await tx.$queryRaw<Route[]>`
    SELECT name, owners, tiers, waiting_after AS "waitingAfter" FROM alert_destinations
    WHERE ${notice.kind} = ANY (kinds) ORDER BY name FOR KEY SHARE`;
  if (routes.length === 0) return;
  const pipeline = notice.pipeline
    ? await tx.pipeline.findUnique({
        where: { name: notice.pipeline },
        select: { owner: true, tier: true, sample: true },
      })
    : null;
  if (pipeline?.sample) return;

  const now = await databaseNow(tx);
  const mutes = await tx.alertMute.findMany({
    where: { until: { gt: now }, OR: [{ pipeline: null }, { pipeline: notice.pipeline }] },
  });
  const content = contentOf(notice, now, pipeline ?? UNOWNED);
  const data = routes
    .filter((route) => takes(route, pipeline ?? UNOWNED) && only(route))
    .map(({ name }) => {
      const mute = mutes.find(({ destinationName }) => destinationName === name);
      const muted = mute && { state: "muted" as const, outcome: `Muted by ${mute.mutedBy}: ${mute.reason}` };
      return { destinationName: name, cause: content.id, content, state: "queued" as const, ...muted };
    });
  await tx.alert.createMany({ data, skipDuplicates: true });
}
