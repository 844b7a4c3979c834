import { isDeepStrictEqual } from "node:util";
import { mapValues, pick } from "es-toolkit";
import type { Prisma, Publish, WatermarkChange } from "@/lib/generated/prisma/client";
import { invalid } from "@/lib/model/common/errors";
import { listNames, truncate } from "@/lib/model/common/text";
import type { WatermarkType } from "@/lib/model/pipelines/watermarks";
import type { WatermarkValues } from "@/lib/model/publishes/watermarks";
import { definitionOf, findPipeline } from "@/lib/pipelines/pipelines";
import type { Tx } from "@/lib/platform/db/client";
import { expectedOf, isPast, type Mark, readMark, showMark } from "./values";

export type Watermark = { name: string; type: WatermarkType; mark: Mark | null; changedAt: Date | null };

/** How a publish keeps the values that it was handed, and those that it proposes. */
export type Marks = Record<string, Mark | null>;

export function markOf({ type }: Pick<WatermarkChange, "type">, text: string | null): Mark | null {
  return text === null ? null : { type: type as WatermarkType, text };
}

/** Watermarks say what one target holds, so a pipeline has them apart for each target that it has had. */
export type Place = Pick<Publish, "pipelineName" | "storeName" | "site" | "target">;

export const placeOf = (place: Place): Place => pick(place, ["pipelineName", "storeName", "site", "target"]);

export const isSamePlace = (one: Place, other: Place): boolean =>
  isDeepStrictEqual(placeOf(one), placeOf(other));

export async function presentPlace(tx: Tx, pipelineName: string): Promise<Place> {
  const { storeName, target } = await findPipeline(tx, pipelineName);
  const store = storeName === null ? null : await tx.store.findUnique({ where: { name: storeName } });
  return { pipelineName, storeName: storeName ?? "", site: store?.site ?? "", target: target ?? "" };
}

/** A place's watermarks as they stand. One whose type was changed starts again as not set. */
export async function readWatermarks(tx: Tx, place: Place): Promise<Watermark[]> {
  const declared = definitionOf(await findPipeline(tx, place.pipelineName)).watermarks ?? {};
  const watermarks: Watermark[] = [];
  for (const [name, type] of Object.entries(declared)) {
    const last = await tx.watermarkChange.findFirst({
      where: { ...placeOf(place), name },
      orderBy: { id: "desc" },
    });
    const mark = last?.type === type ? markOf(last, last.value) : null;
    watermarks.push({ name, type, mark, changedAt: last?.at ?? null });
  }
  return watermarks;
}

export const toMarks = (watermarks: readonly Watermark[]): Marks =>
  Object.fromEntries(watermarks.map(({ name, mark }) => [name, mark]));

export const showMarks = (marks: Marks): WatermarkValues => mapValues(marks, showMark);

export const isFullLoad = (marks: Marks): boolean => Object.values(marks).every((mark) => mark === null);

export function markIn(marks: Prisma.JsonValue, { name, type }: Watermark): Mark | null {
  const mark = (marks as Marks | null)?.[name];
  return mark?.type === type ? mark : null;
}

/** The watermarks that a publish would raise. A lower proposal, as of a backfill, moves nothing. */
export function raisedBy(
  { proposedWatermarks }: Pick<Publish, "proposedWatermarks">,
  watermarks: readonly Watermark[],
): Watermark[] {
  return watermarks.filter((watermark) => isPast(markIn(proposedWatermarks, watermark), watermark.mark));
}

/** Checks values from outside against the declared names and types. */
export function parseMarks(values: WatermarkValues, watermarks: readonly Watermark[]): Marks {
  const marks: Marks = {};
  for (const [name, value] of Object.entries(values)) {
    const { type } = watermarks.find((watermark) => watermark.name === name) ?? {};
    if (!type) {
      const names = watermarks.map((watermark) => watermark.name);
      const known = names.length > 0 ? `It has ${listNames(names)}.` : "Declare it under `watermarks`.";
      throw invalid(`The pipeline has no watermark named \`${truncate(name, 100)}\`. ${known}`);
    }
    const mark = value === null ? null : readMark(type, value);
    if (mark === undefined) {
      const given = truncate(JSON.stringify(value), 100);
      throw invalid(`Watermark \`${name}\` must be ${expectedOf(type)}, and ${given} is not.`);
    }
    marks[name] = mark;
  }
  return marks;
}
