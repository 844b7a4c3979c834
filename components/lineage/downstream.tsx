"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { formatNumber, plural } from "@/components/ui/format";
import { QueryState } from "@/components/ui/query-state";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type ImpactView, type Named, useImpact } from "@/lib/client/lineage";
import { NodeLink } from "./node-link";

const SHOWN_AT_FIRST = 10;

function DownstreamTable({ items, truncated }: ImpactView) {
  const [all, showAll] = useState(false);
  const jobs = items.filter(({ type }) => type === "job").length;
  return (
    <div className="space-y-2">
      <p className="text-muted">
        {truncated && "At least "}
        {plural(items.length - jobs, "dataset")} and {plural(jobs, "job")} downstream.
      </p>
      <Table
        label="Downstream datasets and jobs"
        head={
          <>
            <Th>Name</Th>
            <Th secondary>Namespace</Th>
            <Th secondary>Owner</Th>
            <Th numeric title="Jobs crossed on the way">
              Distance
            </Th>
          </>
        }
      >
        {(all ? items : items.slice(0, SHOWN_AT_FIRST)).map((item) => (
          <Tr key={item.id}>
            <Td>
              <NodeLink node={item} />
            </Td>
            <Td secondary className="wrap-anywhere text-muted">
              {item.namespace}
            </Td>
            <Td secondary>{[...item.owners, ...(item.tier ? [`tier ${item.tier}`] : [])].join(", ")}</Td>
            <Td numeric>{item.distance}</Td>
          </Tr>
        ))}
      </Table>
      {!all && items.length > SHOWN_AT_FIRST && (
        <Button variant="ghost" size="sm" onClick={() => showAll(true)}>
          Show all {formatNumber(items.length)}
        </Button>
      )}
    </div>
  );
}

/** What reads these datasets, however indirectly, nearest first. */
export function Downstream({ datasets }: { datasets: readonly Named[] }) {
  return (
    <QueryState
      query={useImpact(datasets)}
      isEmpty={({ items }) => items.length === 0}
      empty={
        <EmptyState title="No known readers">
          No job has reported reading these tables. A reader that sends no OpenLineage events is not seen
          here.
        </EmptyState>
      }
    >
      {(impact) => <DownstreamTable {...impact} />}
    </QueryState>
  );
}
