import { HttpError } from "./http";

/** A store could not be reached. That says nothing about the work that it was asked to do. */
export class StoreOutage extends Error {}

const BUSY_STATUSES = [429, 502, 503, 504];

export function isOutage(error: unknown): boolean {
  if (!(error instanceof HttpError)) return error instanceof StoreOutage;
  return error.status === null ? error.isUnanswered : BUSY_STATUSES.includes(error.status);
}
