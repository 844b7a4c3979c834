import type {
  BypassAcceptance,
  BypassView,
  HygieneView,
  PastRetention,
  UnownedBranch,
} from "@/lib/model/upkeep/hygiene";
import { api, useAction, useApi, usePagedList } from "./http";

export { retentionOf } from "@/lib/model/pipelines/retention";
export type { BypassView, HygieneView };

export const useHygiene = () => useApi<HygieneView>("/hygiene");
export const usePastRetention = () => usePagedList<PastRetention>("/hygiene/past-retention");
export const useUnownedBranches = () => usePagedList<UnownedBranch>("/hygiene/unowned-branches");
export const useCheckNow = () => useAction(() => api.post<HygieneView>("/hygiene/check"));

const bypassesPath = (pipeline: string) => `/pipelines/${encodeURIComponent(pipeline)}/bypasses`;

export const useBypasses = (pipeline: string) => usePagedList<BypassView>(bypassesPath(pipeline));

export function useAcceptBypasses(pipeline: string) {
  return useAction((body: BypassAcceptance) => api.post(`${bypassesPath(pipeline)}/accept`, body));
}
