import type { ActionFilter, ActionView } from "@/lib/model/access/users";
import { POLL, queryString, usePagedList } from "./http";

export type { ActionFilter, ActionView };

export function useActions(filter: ActionFilter) {
  return usePagedList<ActionView>("/actions", filter, { keepPrevious: true, refetchInterval: POLL.slow });
}

export const actionExportHref = (filter: ActionFilter, format: "csv" | "json"): string =>
  `/api/v1/actions/export${queryString({ ...filter, format })}`;
