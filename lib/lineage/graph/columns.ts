import {
  type ColumnLineageQuery,
  type ColumnLineageView,
  type ColumnRef,
  type ColumnStep,
  MAX_COLUMN_STEPS,
} from "@/lib/model/lineage/columns";
import { MAX_DEPTH, MAX_GRAPH_NODES, type NodeRef } from "@/lib/model/lineage/nodes";
import type { Name } from "../events/names";
import { columnSteps, untracedReaders } from "./column-steps";
import { findNode, findNodes } from "./nodes";
import type { Heading } from "./walk";

const keyOf = ({ dataset, column }: ColumnRef): string => `${dataset.id}${column?.toLowerCase() ?? "\0"}`;

/** Level by level, so a trace that is cut off has the nearest steps. */
async function trace(starts: ColumnRef[], heading: Heading, limit: number): Promise<ColumnLineageView> {
  const steps = new Map<string, ColumnStep>();
  const visited = new Set(starts.map(keyOf));
  const result = (truncated: boolean): ColumnLineageView => ({ steps: [...steps.values()], truncated });
  let frontier = starts;
  for (let distance = 1; frontier.length; distance++) {
    if (distance > MAX_DEPTH) return result(true);
    const level = await columnSteps(frontier, heading, limit + 1);
    frontier = [];
    for (const step of level) {
      const key = `${keyOf(step.from)}\0${keyOf(step.to)}`;
      if (steps.has(key)) continue;
      if (steps.size === limit) return result(true);
      steps.set(key, { ...step, distance });
      const far = heading === "downstream" ? step.to : step.from;
      if (!visited.has(keyOf(far))) frontier.push(far);
      visited.add(keyOf(far));
    }
  }
  return result(false);
}

export async function readColumnLineage({
  column,
  direction,
  limit,
  ...name
}: ColumnLineageQuery): Promise<ColumnLineageView> {
  const dataset = await findNode({ type: "dataset", ...name });
  return trace([{ dataset, column }], direction, limit);
}

export type ColumnImpact = {
  /** What column lineage says that they reach, nearest first. A null `column` is the whole dataset. */
  columns: (ColumnRef & { distance: number })[];
  /**
   * Nearest first. A `traced` job is known to use the columns, or what is made of them. Any other reads a
   * dataset that holds them and reports no column lineage for it, so it may.
   */
  jobs: (NodeRef & { distance: number; traced: boolean })[];
  truncated: boolean;
};

/** What some columns of a dataset reach. A dataset that no event has named reaches nothing. */
export async function columnImpact(dataset: Name, columns: readonly string[]): Promise<ColumnImpact> {
  const [start] = await findNodes("dataset", [dataset]);
  if (!start || !columns.length) return { columns: [], jobs: [], truncated: false };
  const starts = columns.map((column) => ({ dataset: start, column }));
  const { steps, truncated } = await trace(starts, "downstream", MAX_COLUMN_STEPS);

  const seen = new Set(starts.map(keyOf));
  const reached: ColumnImpact["columns"] = [];
  const distances = new Map([[start.id, 0]]);
  const jobs = new Map<string, ColumnImpact["jobs"][number]>();
  for (const { to, distance, jobs: makers } of steps) {
    if (!seen.has(keyOf(to))) reached.push({ ...to, distance });
    seen.add(keyOf(to));
    if (!distances.has(to.dataset.id)) distances.set(to.dataset.id, distance);
    for (const job of makers) if (!jobs.has(job.id)) jobs.set(job.id, { ...job, distance, traced: true });
  }

  const readers = await untracedReaders([...distances.keys()], MAX_GRAPH_NODES + 1);
  for (const { reads, job } of readers) {
    const distance = (distances.get(reads) ?? 0) + 1;
    const known = jobs.get(job.id);
    // A job that is traced for one output and silent on another may carry the columns into either.
    jobs.set(job.id, { ...job, distance: Math.min(distance, known?.distance ?? distance), traced: false });
  }
  return {
    columns: reached,
    jobs: [...jobs.values()].sort((a, b) => a.distance - b.distance || a.name.localeCompare(b.name)),
    truncated: truncated || readers.length > MAX_GRAPH_NODES,
  };
}
