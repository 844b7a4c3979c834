"use client";

import "@xyflow/react/dist/style.css";
import "./graph-canvas.css";
import {
  Background,
  Controls,
  type Edge,
  getViewportForBounds,
  MarkerType,
  MiniMap,
  type NodeChange,
  ReactFlow,
  useReactFlow,
  useStore,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useMemo } from "react";
import { type FlowNode, GraphNode } from "./graph-node";
import { edgesThrough, NODE_SIZE } from "./topology";
import type { Drawing } from "./use-layout";

const NODE_TYPES = { lineage: GraphNode };
/** Below this, names cannot be read, so a large graph opens on its starting node rather than whole. */
const READABLE_ZOOM = 0.5;
/** An overview has no starting node, and its shape says more than any one part of it. */
const OVERVIEW_ZOOM = 0.35;
const LARGE_GRAPH = 40;
const MINIMAP_NODES = 15;

type GraphCanvasProps = Drawing & {
  start: string | null;
  selected: string;
  onSelect(id: string | null): void;
};

function toFlow({ graph, positions }: Drawing, start: string | null, selected: string): [FlowNode[], Edge[]] {
  const path = edgesThrough(selected, graph.edges);
  const lit = new Set(graph.edges.flatMap(({ from, to }, index) => (path.has(index) ? [from, to] : [])));
  const nodes = graph.nodes.map(
    (node): FlowNode => ({
      id: node.id,
      type: "lineage",
      position: positions[node.id] ?? { x: 0, y: 0 },
      ...NODE_SIZE,
      measured: NODE_SIZE,
      selected: node.id === selected,
      ariaLabel: `${node.type} ${node.name}`,
      data: { node, isStart: node.id === start, dimmed: lit.size > 0 && !lit.has(node.id) },
    }),
  );
  const edges = graph.edges.map(({ from, to, manual }, index): Edge => {
    const stroke = path.has(index) ? "var(--color-accent)" : "var(--color-muted)";
    return {
      id: `${from}>${to}`,
      source: from,
      target: to,
      selectable: false,
      markerEnd: { type: MarkerType.ArrowClosed, color: stroke },
      style: { stroke, strokeWidth: path.has(index) ? 1.75 : 1, strokeDasharray: manual ? "5 4" : undefined },
    };
  });
  return [nodes, edges];
}

/** Frames each new layout, and afterwards moves only to keep the selected node in sight. */
function Framing({ positions, start, selected }: Pick<GraphCanvasProps, "positions" | "start" | "selected">) {
  const flow = useReactFlow();
  const width = useStore((state) => state.width);
  const height = useStore((state) => state.height);
  const ready = useStore((state) => state.panZoom !== null && state.width > 0);

  const centre = (id: string | undefined, zoom: number): void => {
    const at = positions[id ?? ""];
    if (at) void flow.setCenter(at.x + NODE_SIZE.width / 2, at.y + NODE_SIZE.height / 2, { zoom });
  };
  const frame = useEffectEvent((corners: Drawing["positions"]) => {
    const xs = Object.values(corners).map(({ x }) => x);
    const ys = Object.values(corners).map(({ y }) => y);
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    const bounds = {
      x,
      y,
      width: Math.max(...xs) - x + NODE_SIZE.width,
      height: Math.max(...ys) - y + NODE_SIZE.height,
    };
    const whole = getViewportForBounds(bounds, width, height, 0, 1, 0.04);
    if (whole.zoom >= (start ? READABLE_ZOOM : OVERVIEW_ZOOM)) void flow.setViewport(whole);
    else centre(start ?? Object.keys(corners)[0], 0.8);
  });
  const reveal = useEffectEvent((id: string, visibleWidth: number) => {
    const at = positions[id];
    if (!at) return;
    const { x, y, zoom } = flow.getViewport();
    const [left, top] = [at.x * zoom + x, at.y * zoom + y];
    const inSight =
      left >= 0 &&
      top >= 0 &&
      left + NODE_SIZE.width * zoom <= visibleWidth &&
      top + NODE_SIZE.height * zoom <= height;
    if (!inSight) centre(id, zoom);
  });

  useEffect(() => void (ready && frame(positions)), [ready, positions]);
  useEffect(() => void (ready && reveal(selected, width)), [ready, selected, width]);
  return null;
}

export function GraphCanvas({ graph, positions, start, selected, onSelect }: GraphCanvasProps) {
  const [nodes, edges] = useMemo(
    () => toFlow({ graph, positions }, start, selected),
    [graph, positions, start, selected],
  );
  const large = nodes.length > LARGE_GRAPH;
  const select = (changes: NodeChange[]): void => {
    const selections = changes.filter((change) => change.type === "select");
    if (selections.length) onSelect(selections.find((change) => change.selected)?.id ?? null);
  };
  return (
    <div className="lineage-canvas size-full">
      <ReactFlow
        aria-label="Lineage graph"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        onNodesChange={select}
        nodesDraggable={false}
        nodesConnectable={false}
        edgesFocusable={false}
        deleteKeyCode={null}
        multiSelectionKeyCode={null}
        selectionKeyCode={null}
        onlyRenderVisibleElements={large}
        minZoom={0.1}
        maxZoom={1.5}
      >
        <Framing positions={positions} start={start} selected={selected} />
        <Background gap={20} />
        <Controls showInteractive={false} />
        {nodes.length > MINIMAP_NODES && <MiniMap pannable zoomable className="max-md:hidden" />}
      </ReactFlow>
    </div>
  );
}
