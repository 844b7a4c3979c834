import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Scene } from "./scene";
import { type Boxes, type Topology, topologyOf } from "./topology";

function layoutInWorker(topology: Topology, signal: AbortSignal): Promise<Boxes> {
  const worker = new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" });
  return new Promise<Boxes>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onmessage = ({ data }: MessageEvent<Boxes>) => resolve(data);
    worker.onerror = () => reject(new Error("The graph could not be laid out. Try a smaller depth."));
    worker.postMessage(topology);
  }).finally(() => worker.terminate());
}

export type Drawing = { scene: Scene; boxes: Boxes };

/** Lays a scene out once for each shape. The last drawing stays until the next is ready. */
export function useLayout(scene: Scene) {
  const topology = useMemo(() => topologyOf(scene), [scene]);
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: useMemo(() => ["layout", JSON.stringify(topology)], [topology]),
    queryFn: async ({ signal }): Promise<Drawing> => ({
      scene,
      boxes: await layoutInWorker(topology, signal),
    }),
    staleTime: "static",
    refetchInterval: false,
    retry: false,
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
  // Counts and marks can change while the shape does not.
  const drawing = data && !isPlaceholderData ? { scene, boxes: data.boxes } : data;
  return { data: drawing, error, refetch, isPlaceholderData };
}
