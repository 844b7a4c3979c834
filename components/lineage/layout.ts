import { layout as arrange, Graph } from "@dagrejs/dagre";
import type { Boxes, Topology } from "./topology";

/** The box of each node, with data flowing from left to right. */
export function layout({ nodes, edges }: Topology): Boxes {
  const graph = new Graph();
  // On a thousand nodes, the default ranker takes twenty times as long.
  graph.setGraph({ rankdir: "LR", ranker: "tight-tree", nodesep: 24, ranksep: 52 });
  for (const [id, size] of nodes) graph.setNode(id, { ...size });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  arrange(graph);
  return Object.fromEntries(
    nodes.map(([id, size]) => {
      const { x = 0, y = 0 } = graph.node(id);
      return [id, { ...size, x: x - size.width / 2, y: y - size.height / 2 }];
    }),
  );
}
