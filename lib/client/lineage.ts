import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type {
  Direction,
  GraphView,
  ImpactView,
  NodeQuery,
  NodeRef,
  NodeStatus,
  NodeView,
  RunView,
} from "@/lib/lineage/views";
import { api, type Page, POLL, queryString, useApi, usePagedList } from "./http";

export type { Direction, GraphView, ImpactView, NodeQuery, NodeRef, NodeStatus, NodeView, RunView };
export type Named = { namespace: string; name: string };

/** The most nodes that the page asks for, and draws. */
export const GRAPH_PAGE_NODES = 1000;

/** The graph around a dataset or a job. */
export const graphHref = ({ type, namespace, name }: NodeQuery): string =>
  `/lineage${queryString({ type, namespace, name })}`;

export const datasetHref = ({ namespace, name }: Named, column?: string): string =>
  `/lineage/dataset${queryString({ namespace, name, column })}`;

export const jobHref = ({ namespace, name }: Named): string =>
  `/lineage/job${queryString({ namespace, name })}`;

export const runHref = ({ job, runId }: { job: Named; runId: string }): string =>
  `/lineage/run${queryString({ namespace: job.namespace, job: job.name, runId })}`;

/** The page of a dataset or a job. */
export const nodeHref = (node: NodeQuery): string =>
  node.type === "job" ? jobHref(node) : datasetHref(node);

/** The lineage of `start`, or with none the overview. */
export function useGraph(start: NodeQuery | undefined, direction: Direction, depth: number) {
  return useApi<GraphView>(
    start ? "/graph" : "/graph/overview",
    start ? { ...start, direction, depth, limit: GRAPH_PAGE_NODES } : {},
    { keepPrevious: true },
  );
}

export function useNodeStatuses(ids: string[]) {
  return useQuery({
    queryKey: ["/graph/status", ids],
    queryFn: async () => (await api.post<Page<NodeStatus>>("/graph/status", { ids })).items,
    placeholderData: keepPreviousData,
  });
}

export const useNode = ({ type, namespace, name }: NodeQuery) =>
  useApi<NodeView>("/graph/node", { type, namespace, name });

export const useNodeSearch = (q: string) =>
  useApi<Page<NodeRef>>("/graph/nodes", { q, limit: 30 }, { keepPrevious: true, refetchInterval: false });

export function useImpact(datasets: readonly Named[]) {
  const names = datasets.map(({ namespace, name }) => ({ namespace, name }));
  return useQuery({
    queryKey: ["/impact", names],
    queryFn: () => api.post<ImpactView>("/impact", { datasets: names }),
    refetchInterval: POLL.slow,
  });
}

export type RunFilter = {
  namespace?: string;
  job?: string;
  pipeline?: string;
  publish?: string;
  parent?: string;
  limit?: number;
};

export const useRuns = (filter: RunFilter) => usePagedList<RunView>("/runs", filter);
