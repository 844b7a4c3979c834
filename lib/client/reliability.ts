import { useQuery } from "@tanstack/react-query";
import { isEqual } from "es-toolkit";
import type {
  BadLoadView,
  CalendarDay,
  CountedResultView,
  ExposureView,
  FirstAuditView,
  FirstSteps,
  FreshnessView,
  GroupBy,
  OpenTrouble,
  PublishTimeView,
  ReliabilityView,
  ReportView,
  TableCoverage,
  TrendView,
} from "@/lib/model/reliability/metrics";
import { api, type Page, type Params, POLL, useApi, usePagedList } from "./http";

export type * from "@/lib/model/reliability/metrics";

export type Scope = Partial<Record<"from" | "to" | "pipeline" | "owner" | "tier" | "tag", string>>;

const ROWS_PER_PAGE = 15;
const costly = { refetchInterval: POLL.slow };

const inViewersZone = (scope: Scope) => ({
  ...scope,
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});

function useRows<Row>(path: string, params: Params) {
  return usePagedList<Row>(`/reliability/${path}`, { ...params, limit: ROWS_PER_PAGE }, costly);
}

export const useReliability = (scope: Scope) => useApi<ReliabilityView>("/reliability", scope, costly);

export const useTrend = (scope: Scope, before: string) =>
  useApi<TrendView>("/reliability/trend", { ...inViewersZone(scope), before }, costly);

/** While another grouping loads, the last one stays. The figures of another scope never do. */
export function useReport(scope: Scope, before: string, by: GroupBy) {
  const same = { ...inViewersZone(scope), before };
  return useQuery({
    queryKey: ["/reliability/report", same, by],
    queryFn: ({ signal }) => api.get<ReportView>("/reliability/report", { ...same, by }, signal),
    placeholderData: (data, query) => (isEqual(query?.queryKey[1], same) ? data : undefined),
    ...costly,
  });
}

export const useCalendar = (scope: Scope) =>
  useApi<Page<CalendarDay>>("/reliability/calendar", inViewersZone(scope), costly);

export const useFreshness = (scope: Scope) => useApi<Page<FreshnessView>>("/reliability/freshness", scope);

export const useLag = (pipeline: string) =>
  useFreshness({}).data?.items.find((lag) => lag.pipeline === pipeline);

export const useOpenTrouble = () => useApi<Page<OpenTrouble>>("/reliability/open");

export const useCoverage = (scope: Scope) =>
  useApi<Page<TableCoverage>>("/reliability/coverage", scope, costly);

export const useFirstAudits = (scope: Scope, passed?: boolean) =>
  useRows<FirstAuditView>("keys", { ...scope, passed });

export const useCountedResults = (scope: Scope, passed?: boolean) =>
  useRows<CountedResultView>("results", { ...scope, passed });

export const usePublishTimes = (scope: Scope) => useRows<PublishTimeView>("publishes", scope);

export const useBadLoads = (scope: Scope) => useRows<BadLoadView>("bad-loads", scope);

export const useExposures = (scope: Scope) => useRows<ExposureView>("exposures", scope);

export const useFirstSteps = () => useApi<FirstSteps>("/first-steps");
