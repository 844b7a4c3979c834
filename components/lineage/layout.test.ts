import { expect, test } from "vitest";
import { layout } from "./layout";
import { edgesThrough, NODE_SIZE, topologyOf } from "./topology";

const nodes = [..."abcde"].map((id) => ({ id }));
const edges = ["ab", "bc", "ad", "de", "ed"].map(([from, to]) => ({ from, to }));

test("data flows to the right, and no two nodes overlap, cycle or not", () => {
  const positions = layout(topologyOf({ nodes, edges }));
  expect(positions.a.x).toBeLessThan(positions.b.x);
  const corners = Object.values(positions);
  const overlap = (p, q) =>
    p !== q && Math.abs(p.x - q.x) < NODE_SIZE.width && Math.abs(p.y - q.y) < NODE_SIZE.height;
  expect(corners.filter((p) => corners.some((q) => overlap(p, q)))).toEqual([]);
});

test("one shape has one topology, in whatever order it arrives", () => {
  expect(topologyOf({ nodes: nodes.toReversed(), edges: edges.toReversed() })).toEqual(
    topologyOf({ nodes, edges }),
  );
});

test("the path through a node leaves out its siblings", () => {
  expect([...edgesThrough("b", edges)].sort()).toEqual([0, 1]);
});
