import { sha256 } from "@/lib/platform/ids";
import type { ToolResult } from "./format";

// A result that belongs to no publish gates nothing: it is only observed.

/** What was checked. Sources that give a dataset the same `key` share its incidents. */
export type ObservedDataset = {
  key: readonly (string | null)[];
  name: string | null;
  namespace?: string | null;
  pipeline: string | null;
};

/** Where results came from: a lineage event names a dataset in its namespace, and a file a pipeline's table. */
type ResultOwner = { pipelineName: string | null; datasetNamespace?: string | null };

/** `reporters` begin with the sender. One who answers for a gated table ends anyone's failure there. */
export type Sender = { reporters: readonly string[]; isOwner: boolean };

declare module "@/lib/platform/events" {
  interface Events {
    /** Emitted under `lockReports`, in the transaction that stores the results. */
    "results.observed": {
      owner: ResultOwner;
      results: readonly ToolResult[];
      receivedAt: Date;
      sender?: Sender;
    };
    /** A failure turned out to be on record elsewhere too: as a result for the dataset `heir`. */
    "failure.withdrawn": { dataset: ObservedDataset; check: string; at: Date; heir: ObservedDataset };
  }
}

export const subjectOf = ({ key }: ObservedDataset): string => sha256(JSON.stringify(key));

export function datasetOfResult(owner: ResultOwner, table: string | null): ObservedDataset {
  const { pipelineName: pipeline, datasetNamespace: namespace } = owner;
  return {
    key: namespace ? ["dataset", namespace, table] : ["pipeline", pipeline, table],
    name: table,
    namespace,
    pipeline,
  };
}
