import { uniq } from "es-toolkit";

/** OpenLineage writes `team:analytics` where a pipeline's file has `analytics`. */
export const ownerNames = (owners: readonly string[]): string[] =>
  uniq(owners.map((owner) => owner.replace(/^team:/, "")));
