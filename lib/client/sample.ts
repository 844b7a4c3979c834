import type { SampleView } from "@/lib/sample/views";
import { api, POLL, useAction, useApi } from "./http";

export function useSample() {
  return useApi<SampleView>("/sample", {}, { refetchInterval: POLL.slow });
}

export function useRemoveSample() {
  return useAction(() => api.delete<SampleView>("/sample"));
}
