import type { ObservedResultView } from "@/lib/model/audits/reports";
import type { ReportReceipt } from "@/lib/model/audits/results";
import { api, useAction, usePagedList } from "./http";

export { TAKES_RESULTS } from "@/lib/model/publishes/states";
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
