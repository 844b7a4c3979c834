import type { Prisma, Publish } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import type { PublishQuery } from "@/lib/model/publishes/requests";

type Listing = { where: Prisma.PublishWhereInput; orderBy: Prisma.PublishOrderByWithRelationInput[] };

export const cursorOf = (
  { order }: PublishQuery,
  { seq, stateAt }: Pick<Publish, "seq" | "stateAt">,
): string => (order === "decided" ? `${seq}_${stateAt.getTime()}` : String(seq));

function beyondCursor({ order, cursor }: PublishQuery): Prisma.PublishWhereInput {
  if (cursor === undefined) return {};
  const [number = "", time] = cursor.split("_");
  if ((order === "decided") !== (time !== undefined))
    throw invalid("`cursor` is of a list in another order. Ask for the same `order` as on the first page.");
  const seq = BigInt(number);
  if (time === undefined) return { seq: order === "oldest" ? { gt: seq } : { lt: seq } };
  const stateAt = new Date(Number(time));
  return { stateAt: { lte: stateAt }, OR: [{ stateAt: { lt: stateAt } }, { seq: { lt: seq } }] };
}

/** Which publishes a list holds from its cursor on, and in what order. */
export function listing(query: PublishQuery): Listing {
  const { state, pipeline, key, id, within, dryRun = false, order } = query;
  const [gte, lte] = within?.split("-").map(BigInt) ?? [];
  return {
    where: {
      id: id && { in: id },
      state: state && { in: state },
      pipelineName: pipeline,
      key,
      dryRun,
      seq: { gte, lte },
      AND: beyondCursor(query),
    },
    orderBy:
      order === "decided"
        ? [{ stateAt: "desc" }, { seq: "desc" }]
        : [{ seq: order === "oldest" ? "asc" : "desc" }],
  };
}
