import { isDeepStrictEqual } from "node:util";
import { ZONELESS_SKEW_SECONDS } from "@/lib/audits/checks/clock-skew";
import type { Publish } from "@/lib/generated/prisma/client";
import { conflict } from "@/lib/model/common/errors";
import type { WatermarkValues } from "@/lib/model/publishes/watermarks";
import type { Tx } from "@/lib/platform/db/client";
import { type Marks, parseMarks, readWatermarks } from "./marks";

/** Null proposes nothing: it is what `max()` gives for an empty batch. */
export async function readProposal(
  tx: Tx,
  publish: Publish,
  values: WatermarkValues = {},
): Promise<Marks | undefined> {
  if (Object.keys(values).length === 0) return undefined;
  const marks = parseMarks(values, await readWatermarks(tx, publish));
  const proposed = Object.entries(marks).filter(([, mark]) => mark !== null);
  return proposed.length > 0 ? Object.fromEntries(proposed) : undefined;
}

/** One row with a wrong date would take a watermark past all that is still to come, and no later load would fail. */
export function futureWatermarks({ proposedWatermarks, submittedAt }: Publish): string[] {
  const latest = (submittedAt?.getTime() ?? Date.now()) + ZONELESS_SKEW_SECONDS * 1000;
  return Object.entries((proposedWatermarks ?? {}) as Marks).flatMap(([name, mark]) =>
    (mark?.type === "date" || mark?.type === "timestamp") && Date.parse(mark.text) > latest
      ? `It moves the watermark \`${name}\` into the future, so later loads would skip every row dated before then.`
      : [],
  );
}

/** A proposal is sealed with its version, so a repeated submit cannot change it. */
export function refuseOtherProposal(submitted: Publish, proposal: Marks | undefined): void {
  if (proposal && !isDeepStrictEqual(submitted.proposedWatermarks, proposal)) {
    throw conflict(
      "wrong_state",
      "This publish was already submitted, with other watermarks. Open a fresh attempt to change them.",
    );
  }
}
