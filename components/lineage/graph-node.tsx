import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import { createContext, memo, useContext } from "react";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge, StatusIcon, statusLook } from "@/components/ui/status-badge";
import type { NodeRef, NodeStatus } from "@/lib/client/lineage";
import { NodeIcon } from "./node-link";
import { RunStateBadge } from "./run-state";

export type FlowNode = Node<{ node: NodeRef; isStart: boolean; dimmed: boolean }, "lineage">;

/** Statuses reach the nodes apart from the graph, so that a change in one moves nothing. */
export const Statuses = createContext<ReadonlyMap<string, NodeStatus>>(new Map());

/** Names differ at their end: `shop.finance.orders` is shown as `orders`, with `shop.finance` beneath. */
function splitName({ name, namespace }: NodeRef): [title: string, place: string] {
  const cut = Math.max(name.lastIndexOf("/"), name.includes("/") ? -1 : name.lastIndexOf("."));
  return cut > 0 && cut < name.length - 1 ? [name.slice(cut + 1), name.slice(0, cut)] : [name, namespace];
}

function StatusLine({ status: { run, gate } }: { status: NodeStatus }) {
  if (gate?.publish) {
    return (
      <>
        <StatusBadge status={gate.publish.state} />
        {gate.audit && (
          <span className="flex items-center gap-1" title={`Audit: ${statusLook(gate.audit).label}`}>
            <StatusIcon status={gate.audit} className="size-3" />
            {`Audit ${gate.audit}`}
          </span>
        )}
      </>
    );
  }
  if (!run) return "No run reported";
  return (
    <>
      <RunStateBadge run={run} />
      <RelativeTime time={run.at} />
    </>
  );
}

export const GraphNode = memo(function GraphNode({
  data: { node, isStart, dimmed },
  selected,
}: NodeProps<FlowNode>) {
  const status = useContext(Statuses).get(node.id);
  const [title, place] = splitName(node);
  return (
    <div
      title={`${node.name}\n${node.namespace}`}
      className={clsx(
        "flex size-full flex-col justify-center overflow-hidden border px-2.5 font-sans text-ink",
        node.type === "job" ? "rounded-2xl bg-subtle" : "rounded-md bg-surface shadow-xs",
        selected || isStart ? "border-accent" : "border-line-strong",
        selected && "ring-2 ring-accent/40",
        dimmed && "opacity-55",
      )}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="opacity-0" />
      <div className="flex items-center gap-1.5">
        <NodeIcon type={node.type} />
        <span className="truncate font-medium text-sm">{title}</span>
      </div>
      <div className="truncate text-muted text-xs">{place}</div>
      <div className="mt-0.5 flex h-5 items-center gap-1.5 whitespace-nowrap text-muted text-xs">
        {status && <StatusLine status={status} />}
      </div>
      <Handle type="source" position={Position.Right} isConnectable={false} className="opacity-0" />
    </div>
  );
});
