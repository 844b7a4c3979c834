import { type GraphView, type Heading, HUB_NEIGHBOURS, type NodeRef } from "@/lib/client/lineage";

export type Grouping = "dag" | "namespace";
export type Group = { kind: "group"; id: string; name: string; dag?: NodeRef; members: NodeRef[] };
export type Hub = { kind: "hub"; id: string; node: NodeRef; heading: Heading; count: number };
export type Single = {
  kind: "node";
  id: string;
  node: NodeRef;
  /** Neighbours that are not drawn. */
  more: Partial<Record<Heading, number>>;
  /** The group that it would be in, if that were not open. */
  group?: Group;
};

export type Shape = Single | Group | Hub;
export type Link = { from: string; to: string; manual: boolean };
/** What is drawn of a graph. */
export type Scene = { shapes: Shape[]; links: Link[] };

export const NEIGHBOUR_NOUNS = {
  dataset: { upstream: "writer", downstream: "reader" },
  job: { upstream: "input", downstream: "output" },
} as const;

/** A dataset belongs to a DAG if that DAG both writes and reads it, and nothing else touches it. */
function dagsOf({ nodes, edges, more }: GraphView): Map<string, string> {
  const dags = new Map(nodes.flatMap(({ id, parentId }) => (parentId ? [[id, parentId] as const] : [])));
  const written = new Set(edges.map(({ to }) => to));
  const read = new Set(edges.map(({ from }) => from));
  const partlyDrawn = new Set(more.map(({ id }) => id));
  const touchedBy = new Map<string, Set<string | undefined>>();
  for (const { from, to } of edges) {
    touchedBy.set(from, (touchedBy.get(from) ?? new Set()).add(dags.get(to)));
    touchedBy.set(to, (touchedBy.get(to) ?? new Set()).add(dags.get(from)));
  }
  for (const { id, type } of nodes) {
    if (type !== "dataset" || !written.has(id) || !read.has(id) || partlyDrawn.has(id)) continue;
    const [dag, ...others] = touchedBy.get(id) ?? [];
    if (dag && others.length === 0) dags.set(id, dag);
  }
  return dags;
}

/** The group of each node that has one. The starting node stays out, and one node alone is no group. */
function groupsOf(graph: GraphView, grouping: Grouping | undefined): Map<string, Group> {
  if (!grouping) return new Map();
  const dags = grouping === "dag" ? dagsOf(graph) : undefined;
  const parents = new Map(graph.parents.map((parent) => [parent.id, parent]));
  const groups = new Map<string, Group>();
  for (const node of graph.nodes) {
    const dag = parents.get(dags?.get(node.id) ?? "");
    if (node.id === graph.start || (dags && !dag)) continue;
    const id = `${grouping}:${dag?.id ?? encodeURIComponent(node.namespace)}`;
    const group = groups.get(id) ?? {
      kind: "group",
      id,
      name: dag?.name ?? node.namespace,
      dag,
      members: [],
    };
    group.members.push(node);
    groups.set(id, group);
  }
  const several = [...groups.values()].filter(({ members }) => members.length > 1);
  return new Map(several.flatMap((group) => group.members.map(({ id }) => [id, group] as const)));
}

/** Collapses the groups that are not `opened`, and folds the neighbours of each hub into a count. */
export function sceneOf(graph: GraphView, grouping?: Grouping, opened: readonly string[] = []): Scene {
  const groups = groupsOf(graph, grouping);
  const shapes = new Map<string, Shape>();
  const drawnAs = new Map<string, Shape>();
  for (const node of graph.nodes) {
    const group = groups.get(node.id);
    const shape: Shape =
      group && !opened.includes(group.id) ? group : { kind: "node", id: node.id, node, more: {}, group };
    shapes.set(shape.id, shape);
    drawnAs.set(node.id, shape);
  }

  const links = new Map<string, Link>();
  const link = (from: string | undefined, to: string | undefined, manual = false): void => {
    if (!from || !to || from === to) return;
    links.set(`${from} ${to}`, { from, to, manual: manual && links.get(`${from} ${to}`)?.manual !== false });
  };
  for (const { from, to, manual } of graph.edges) link(drawnAs.get(from)?.id, drawnAs.get(to)?.id, manual);

  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  for (const { id, heading, count } of graph.more) {
    const [shape, node] = [drawnAs.get(id), nodes.get(id)];
    if (!shape || !node) continue;
    if (count > HUB_NEIGHBOURS) {
      const hub: Hub = { kind: "hub", id: `${heading}:${id}`, node, heading, count };
      shapes.set(hub.id, hub);
      if (heading === "downstream") link(shape.id, hub.id);
      else link(hub.id, shape.id);
    } else if (shape.kind === "node") shape.more[heading] = count;
  }
  return { shapes: [...shapes.values()], links: [...links.values()] };
}
