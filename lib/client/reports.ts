import type { ObservedResultView } from "@/lib/audits/reports/views";
import type { ReportReceipt } from "@/lib/audits/results";
import { api, useAction, usePagedList } from "./http";

export { TAKES_RESULTS } from "@/lib/publishes/states";
export type { ReportReceipt };

export function useObservedResults(pipelinePath: string, passed?: boolean) {
  return usePagedList<ObservedResultView>(`${pipelinePath}/results`, { passed });
}

/** `path` is that of a publish or a pipeline. */
export function useSendReport(path: string) {
  return useAction((files: File[]) => {
    const form = new FormData();
    for (const file of files) form.append(file.name, file);
    return api.post<ReportReceipt>(`${path}/audits`, form);
  });
}
