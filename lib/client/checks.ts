import type { CheckRankings, CheckRecord, PastResult } from "@/lib/model/reliability/metrics";
import { POLL, queryString, useApi, usePagedList } from "./http";
import type { Scope } from "./reliability";

export type { CheckRankings, CheckRecord, PastResult };

/** A check is known by these. `namespace` stands in for the pipeline where a dataset has none. */
export type CheckName = {
  pipeline: string | null;
  namespace?: string | null;
  table: string | null;
  name: string;
};

const paramsOf = ({ pipeline, namespace, table, name }: CheckName) => ({
  pipeline,
  namespace: pipeline ? null : namespace,
  table,
  name,
});

export const checkHref = (check: CheckName): string => `/reliability/check${queryString(paramsOf(check))}`;

export const useCheckHistory = (check: CheckName) =>
  usePagedList<PastResult>("/reliability/checks/history", { ...paramsOf(check), limit: 60 });

export const useCheckRankings = (scope: Scope) =>
  useApi<CheckRankings>("/reliability/checks", scope, { refetchInterval: POLL.slow });
