import { layout as arrange, Graph } from "@dagrejs/dagre";
import { NODE_SIZE, type Positions, type Topology } from "./topology";

/** The top left corner of each node, with data flowing from left to right. */
export function layout({ nodes, edges }: Topology): Positions {
  const graph = new Graph();
  // On a thousand nodes, the default ranker takes twenty times as long.
  graph.setGraph({ rankdir: "LR", ranker: "tight-tree", nodesep: 20, ranksep: 44 });
  for (const id of nodes) graph.setNode(id, { ...NODE_SIZE });
  for (const [from, to] of edges) graph.setEdge(from, to, {});
  arrange(graph);
  return Object.fromEntries(
    nodes.map((id) => {
      const { x = 0, y = 0 } = graph.node(id);
      return [id, { x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 }];
    }),
  );
}
