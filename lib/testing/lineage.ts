import { expect } from "vitest";
import type { GraphView, Stats } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import type { TestApi } from "./api";

export { dataset, runEvent } from "./lineage-events";

/** Waits until every event has been projected, and the gate has weighed their assertions. */
export async function projected(api: TestApi): Promise<Stats> {
  const waiting = () => db().$queryRaw`
    SELECT 1 AS one FROM lineage_pending UNION SELECT 1 FROM graphile_worker.jobs WHERE task_identifier = 'assertions'`;
  await expect.poll(waiting, { interval: 10, timeout: 30_000 }).toEqual([]);
  return api.get("/stats");
}

export async function send(api: TestApi, ...events: unknown[]): Promise<Stats> {
  for (const event of events) await api.post("/lineage", event);
  return projected(api);
}

/** A graph as sorted lines of `from > to`. Unless `query` says otherwise, that of a dataset in `warehouse`. */
export async function edgesOf(
  api: TestApi,
  name: string,
  query: Record<string, string> = {},
): Promise<string[]> {
  const search = new URLSearchParams({
    type: "dataset",
    namespace: "warehouse",
    name,
    depth: "20",
    ...query,
  });
  const { nodes, edges } = await api.get<GraphView>(`/graph?${search}`);
  const names = new Map(nodes.map((node) => [node.id, node.name]));
  return edges.map(({ from, to }) => `${names.get(from)} > ${names.get(to)}`).sort();
}
