import { Handle, type Node, type NodeProps, Position, useStore } from "@xyflow/react";
import clsx from "clsx";
import { Layers, List } from "lucide-react";
import { createContext, memo, useContext } from "react";
import { plural } from "@/components/ui/format";
import { TONE_SURFACE } from "@/components/ui/tone";
import type { Heading } from "@/lib/client/lineage";
import { labelOf } from "./label";
import { NodeIcon, WrappingName } from "./node-link";
import { type Statuses, worstOf } from "./node-state";
import { NEIGHBOUR_NOUNS, type Shape, type Single } from "./scene";
import { StatusLine } from "./status-line";
import { toggleInView } from "./view";

type NodeData = { shape: Shape; isStart: boolean; dimmed: boolean; expanded: Heading[] };
export type FlowNode = Node<NodeData, "lineage">;

/** Statuses reach the nodes apart from the graph, so that a change in one moves nothing. */
export const StatusContext = createContext<Statuses>(new Map());

/** The zooms below which a node shows only its name, and only its colour. */
export const ZOOM = { whole: 0.55, name: 0.25 };

export function ShapeIcon({ shape }: { shape: Shape }) {
  if (shape.kind === "node") return <NodeIcon type={shape.node.type} />;
  const Icon = shape.kind === "group" ? Layers : List;
  return <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />;
}

function ExpandButton({ shape, heading, expanded }: { shape: Single; heading: Heading; expanded: boolean }) {
  const count = shape.more[heading] ?? 0;
  if (!count && !expanded) return null;
  const noun = NEIGHBOUR_NOUNS[shape.node.type][heading];
  const label = `${expanded ? `Hide the added ${noun}s` : `Show ${plural(count, `more ${noun}`)}`} of ${shape.node.name}`;
  return (
    <button
      type="button"
      title={label}
      aria-label={label}
      onKeyDown={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        toggleInView("expand", `${heading}:${shape.id}`);
      }}
      className={clsx(
        "nopan absolute -top-2.5 h-5 min-w-6 rounded-full border border-line-strong bg-surface px-1 font-medium text-accent text-xs tabular-nums hover:border-accent",
        heading === "upstream" ? "-left-3" : "-right-3",
      )}
    >
      {expanded ? "−" : `+${count}`}
    </button>
  );
}

function Whole({ shape, expanded }: NodeData) {
  const { title, place } = labelOf(shape);
  return (
    <>
      <div className="flex items-center gap-1.5">
        <ShapeIcon shape={shape} />
        <span className="min-w-0 break-all font-medium text-[15px] leading-5">{title}</span>
      </div>
      <div className="break-all text-muted text-xs">{place}</div>
      <div className="mt-0.5 flex h-5 shrink-0 items-center gap-1.5 whitespace-nowrap text-muted text-xs">
        <StatusLine shape={shape} statuses={useContext(StatusContext)} />
      </div>
      {shape.kind === "node" &&
        (["upstream", "downstream"] as const).map((heading) => (
          <ExpandButton key={heading} shape={shape} heading={heading} expanded={expanded.includes(heading)} />
        ))}
    </>
  );
}

export const GraphNode = memo(function GraphNode({ data, selected }: NodeProps<FlowNode>) {
  const { shape, isStart, dimmed } = data;
  const detail = useStore(({ transform: [, , zoom] }) =>
    zoom >= ZOOM.whole ? "whole" : zoom >= ZOOM.name ? "name" : "none",
  );
  const tone = worstOf(shape, useContext(StatusContext))?.tone ?? "neutral";
  const isJob = shape.kind === "node" && shape.node.type === "job";
  // From afar, only trouble has a colour.
  const tinted = detail !== "whole" && tone !== "success" && tone !== "neutral";
  return (
    <div
      title={shape.kind === "node" ? `${shape.node.name}\n${shape.node.namespace}` : undefined}
      className={clsx(
        "flex size-full flex-col justify-center border px-2.5 font-sans text-ink",
        isJob ? "rounded-2xl" : "rounded-md",
        tinted ? TONE_SURFACE[tone] : ["border-line-strong", isJob ? "bg-subtle" : "bg-surface"],
        shape.kind === "hub" && "border-dashed",
        shape.kind === "group" && "shadow-[4px_4px_0_var(--color-line-strong)]",
        (selected || isStart) && "border-accent!",
        selected && "ring-2 ring-accent/40",
        // Not by opacity, which would leave its text too faint to read.
        dimmed && "border-line! bg-canvas! text-muted! grayscale",
      )}
      style={detail === "none" ? { background: `var(--color-${tinted ? tone : "line-strong"})` } : undefined}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="opacity-0" />
      {detail === "whole" && <Whole {...data} />}
      {detail === "name" && (
        <span className="wrap-anywhere text-center font-medium text-[22px] leading-6">
          <WrappingName name={labelOf(shape).title} />
        </span>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} className="opacity-0" />
    </div>
  );
});
