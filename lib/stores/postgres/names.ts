import pg from "pg";

export const quote = pg.escapeIdentifier;
export const literal = pg.escapeLiteral;

export const MAX_NAME_BYTES = 63;

export function qualified(schema: string, name: string): string {
  return `${quote(schema)}.${quote(name)}`;
}

/** A name as a person would type it: quoted only where it has to be. */
export function typed(...parts: string[]): string {
  return parts.map((part) => (/^[a-z_][a-z0-9_]*$/.test(part) ? part : quote(part))).join(".");
}

export function branchSchema(pipeline: string, publishId: string): string {
  const slug = pipeline.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  return `wap_${slug.slice(0, 24)}_${publishId}`;
}

export function versionSchema(publishId: string): string {
  return `tidegate_${publishId}`;
}

/** Schemas that hold branches, versions or our own records. None of them can be a target. */
export function isOurSchema(schema: string): boolean {
  return /^(tidegate|(tidegate|wap_\w+)_[0-9a-z]{12}(_images)?)$/.test(schema);
}
