"use client";

import Link from "next/link";
import { EmptyState } from "@/components/ui/empty-state";
import { formatDuration } from "@/components/ui/format";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type RunView, useRuns } from "@/lib/client/lineage";
import { NodeLink } from "./node-link";
import { RunStateBadge } from "./run-state";

function RunRow({ run }: { run: RunView }) {
  const { startedAt, endedAt } = run;
  return (
    <Tr>
      <Td>
        <NodeLink node={{ type: "job", ...run.job }} />
        {run.error && <p className="wrap-anywhere line-clamp-2 text-danger text-xs">{run.error}</p>}
      </Td>
      <Td>
        <RunStateBadge run={run} /> <RelativeTime time={run.lastEventAt} />
      </Td>
      <Td secondary className="space-x-2">
        {run.publishes.map(({ id, key }) => (
          <Link key={id} href={`/publishes/${id}`} className="name-link">
            {key}
          </Link>
        ))}
      </Td>
      <Td numeric secondary>
        {startedAt &&
          endedAt &&
          formatDuration(Math.max(0, Date.parse(endedAt) - Date.parse(startedAt)) / 1000)}
      </Td>
    </Tr>
  );
}

/** The runs that wrote this pipeline's branches, or with `publish` just that one's. */
export function PipelineRuns({ pipeline, publish }: { pipeline: string; publish?: string }) {
  const runs = useRuns({ pipeline, publish });
  return (
    <QueryState
      query={runs}
      empty={
        <EmptyState title="No runs reported">
          A run shows here when its OpenLineage events name a table on a branch of this pipeline. For dbt, run
          dbt-ol in its place.
        </EmptyState>
      }
    >
      {(items) => (
        <>
          <Table
            label="Runs"
            head={
              <>
                <Th>Job</Th>
                <Th>State</Th>
                <Th secondary>Publish</Th>
                <Th numeric secondary>
                  Duration
                </Th>
              </>
            }
          >
            {items.map((run) => (
              <RunRow key={run.id} run={run} />
            ))}
          </Table>
          <LoadMore query={runs} />
        </>
      )}
    </QueryState>
  );
}
