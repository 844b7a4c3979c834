import { useQuery } from "@tanstack/react-query";
import type { PipelineSummary, PipelineView } from "@/lib/model/pipelines/pipeline";
import type { HandoverView } from "@/lib/model/publishes/publish";
import { api, useAction, useApi, usePagedList } from "./http";

export type { Check } from "@/lib/model/pipelines/checks";
export type { Definition, TableDefinition } from "@/lib/model/pipelines/definition";
export type { HandoverView, PipelineSummary, PipelineView };

export type Handover = "adopt" | "eject";

/** The pipeline's page, and also its path in the API. */
export const pipelineHref = (name: string) => `/pipelines/${encodeURIComponent(name)}`;

export function usePipelines() {
  return usePagedList<PipelineSummary>("/pipelines", { limit: 200 });
}

export function usePipeline(name: string) {
  return useApi<PipelineView>(pipelineHref(name));
}

const handOver = (name: string, handover: Handover, dryRun: boolean) =>
  api.post<HandoverView>(`${pipelineHref(name)}/${handover}`, { dryRun });

/** Read once each time it is shown, so that the plan does not change under its reader. */
export function useHandoverPlan(name: string, handover: Handover) {
  return useQuery({
    queryKey: [pipelineHref(name), handover],
    queryFn: () => handOver(name, handover, true),
    refetchInterval: false,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}

export function useHandover(name: string, handover: Handover) {
  return useAction(() => handOver(name, handover, false));
}
