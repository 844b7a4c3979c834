// Apart from lineage.ts, which needs vitest, so that browser tests can use these too.
import { randomUUID } from "node:crypto";

export const dataset = (name: string, facets?: object, namespace = "warehouse"): object => ({
  namespace,
  name,
  facets,
});

/** A COMPLETE event of a new run. A dataset given as text is in `warehouse`. */
export function runEvent(
  job: string,
  inputs: (string | object)[],
  outputs: (string | object)[],
  rest: object = {},
): object {
  const toDataset = (item: string | object): object => (typeof item === "string" ? dataset(item) : item);
  return {
    eventType: "COMPLETE",
    eventTime: "2026-03-01T00:00:00Z",
    schemaURL: "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
    run: { runId: randomUUID() },
    job: { namespace: "jobs", name: job },
    inputs: inputs.map(toDataset),
    outputs: outputs.map(toDataset),
    ...rest,
  };
}
