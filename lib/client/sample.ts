import type { SampleView } from "@/lib/model/upkeep/sample";
import { api, POLL, useAction, useApi } from "./http";

export function useSample() {
  return useApi<SampleView>("/sample", {}, { refetchInterval: POLL.slow });
}

export function useRemoveSample() {
  return useAction(() => api.delete<SampleView>("/sample"));
}
