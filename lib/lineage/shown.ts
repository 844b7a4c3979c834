import { definitionOf } from "@/lib/pipelines/pipelines";
import type { Tx } from "@/lib/platform/db";
import { redact } from "./events/redact";
import { type Discretion, hideSensitive } from "./events/sensitive";

async function readDiscretions(tx: Tx): Promise<Discretion[]> {
  const rows = await tx.$queryRaw<{ definition: unknown }[]>`
    SELECT definition FROM pipelines
    WHERE jsonb_path_exists(definition, '$ ? (@.samples == false || exists(@.tables[*].sensitive[*]))')`;
  return rows
    .map(definitionOf)
    .flatMap(({ samples, tables }) =>
      tables.map(({ name, sensitive = [] }) => ({ table: name, samples, sensitive })),
    )
    .filter(({ samples, sensitive }) => !samples || sensitive.length > 0);
}

/** Gives a function that copies a logged event without its secrets and its sensitive values. */
export async function eventShower(tx: Tx): Promise<(event: unknown) => unknown> {
  const discretions = await readDiscretions(tx);
  return (event) => {
    const shown = redact(event);
    hideSensitive(shown, discretions);
    return shown;
  };
}
