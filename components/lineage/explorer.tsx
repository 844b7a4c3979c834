"use client";

import { useMemo } from "react";
import { ErrorCallout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { QueryState } from "@/components/ui/query-state";
import { useUrlState } from "@/components/ui/url-state";
import { type GraphView, useNodeStatuses } from "@/lib/client/lineage";
import { GraphCanvas } from "./graph-canvas";
import { Statuses } from "./graph-node";
import { NodePanel } from "./node-panel";
import { useLayout } from "./use-layout";

/** A graph with its statuses, and the panel of the selected node. */
export function Explorer({ graph }: { graph: GraphView }) {
  const [selected, select] = useUrlState("selected");
  const drawing = useLayout(graph);
  const { data, error } = useNodeStatuses(useMemo(() => graph.nodes.map(({ id }) => id), [graph.nodes]));
  const statuses = useMemo(() => new Map(data?.map((status) => [status.id, status])), [data]);
  const node = graph.nodes.find(({ id }) => id === selected);
  return (
    <>
      <ErrorCallout error={error} title="Statuses may be out of date" className="mb-3" />
      <Card className="flex flex-col overflow-hidden lg:h-[calc(100dvh-9rem)] lg:min-h-96 lg:flex-row">
        <div className="min-w-0 max-lg:h-[55dvh] lg:flex-1">
          <Statuses value={statuses}>
            <QueryState query={drawing}>
              {(drawn) => (
                <GraphCanvas {...drawn} start={graph.start} selected={selected} onSelect={select} />
              )}
            </QueryState>
          </Statuses>
        </div>
        {node && (
          <NodePanel
            node={node}
            status={statuses.get(node.id)}
            isStart={node.id === graph.start}
            onClose={() => select(null)}
          />
        )}
      </Card>
    </>
  );
}
