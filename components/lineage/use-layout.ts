import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { GraphView } from "@/lib/client/lineage";
import { type Positions, type Topology, topologyOf } from "./topology";

function layoutInWorker(topology: Topology, signal: AbortSignal): Promise<Positions> {
  const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });
  return new Promise<Positions>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }: MessageEvent<Positions>) => resolve(data);
    worker.onerror = () => reject(new Error("The graph could not be laid out. Try a smaller depth."));
    worker.postMessage(topology);
  }).finally(() => worker.terminate());
}

export type Drawing = { graph: GraphView; positions: Positions };

/** Lays a graph out once for each shape. The last drawing stays until the next is ready. */
export function useLayout(graph: GraphView) {
  const topology = useMemo(() => topologyOf(graph), [graph]);
  const manual = graph.edges.filter((edge) => edge.manual).length;
  return useQuery({
    queryKey: ["layout", topology, manual],
    queryFn: async ({ signal }): Promise<Drawing> => ({
      graph,
      positions: await layoutInWorker(topology, signal),
    }),
    staleTime: "static",
    refetchInterval: false,
    retry: false,
    placeholderData: keepPreviousData,
  });
}
