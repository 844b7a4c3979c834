import { useQuery } from "@tanstack/react-query";
import type { DiffView } from "@/lib/model/audits/diffs";
import { api, POLL, useAction } from "./http";
import { type PublishView, publishHref } from "./publishes";

export type * from "@/lib/model/audits/diffs";

const diffPath = (id: string) => `${publishHref(id)}/diff`;

/** Read again when an audit starts or ends, and polled only while it runs: a finished diff does not change. */
export function useDiff({ id, state, auditedAt }: PublishView) {
  return useQuery({
    queryKey: [diffPath(id), state === "auditing", auditedAt],
    queryFn: ({ signal }) => api.get<DiffView>(diffPath(id), {}, signal),
    refetchInterval: (query) =>
      query.state.data?.tables.some((table) => table.state === "running") === true && POLL.busy,
  });
}

export function useRetryDiff(id: string) {
  return useAction(() => api.post<DiffView>(diffPath(id)));
}
