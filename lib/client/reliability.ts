import type {
  CountedResultView,
  DayView,
  FirstAuditView,
  PipelineReliability,
  ReliabilityView,
} from "@/lib/reliability/views";
import { type Page, POLL, useApi, usePagedList } from "./http";

export type { Mttr, Rate } from "@/lib/reliability/views";
export type { DayView, PipelineReliability, ReliabilityView };

export type Scope = Partial<Record<"from" | "to" | "pipeline" | "owner" | "tier" | "tag", string>>;

const ROWS_PER_PAGE = 15;
const costly = { refetchInterval: POLL.slow };

export function useReliability(scope: Scope) {
  return useApi<ReliabilityView>("/reliability", scope, costly);
}

export function useReliabilityByDay(scope: Scope) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return useApi<Page<DayView>>("/reliability/days", { ...scope, timeZone }, costly);
}

export function useReliabilityByPipeline(scope: Scope) {
  return useApi<Page<PipelineReliability>>("/reliability/pipelines", scope, costly);
}

export function useFirstAudits(scope: Scope, passed?: boolean) {
  return usePagedList<FirstAuditView>(
    "/reliability/keys",
    { ...scope, passed, limit: ROWS_PER_PAGE },
    costly,
  );
}

export function useCountedResults(scope: Scope, passed?: boolean) {
  const params = { ...scope, passed, limit: ROWS_PER_PAGE };
  return usePagedList<CountedResultView>("/reliability/results", params, costly);
}
