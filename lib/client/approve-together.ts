import { useQuery } from "@tanstack/react-query";
import { ApiError, api, POLL } from "./http";
import { type PublishSummary, type PublishView, publishHref } from "./publishes";

/** A publish, and the evidence that a person saw as they chose it. */
export type Chosen = { id: string; evidence: string };

/** A waiting publish in full. It is read again when its summary changes, so that a long list stays cheap. */
export function useEvidence({ id, evidence, stateAt, progress }: PublishSummary) {
  return useQuery({
    queryKey: [publishHref(id), evidence, stateAt, progress],
    queryFn: ({ signal }) => api.get<PublishView>(publishHref(id), {}, signal),
    refetchInterval: POLL.slow,
  });
}

/** Approves each in turn, and gives the refusals by id. One that must follow another is tried again after it. */
export async function approveEach(
  chosen: readonly Chosen[],
  comment: string,
  onApproved: (id: string) => void,
): Promise<Record<string, string>> {
  const refusals: Record<string, string> = {};
  const early: Chosen[] = [];
  for (const { id, evidence } of chosen) {
    try {
      await api.post(`${publishHref(id)}/approve`, { evidence, comment: comment || undefined });
      onApproved(id);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refusals[id] = error.message;
      if (error.code === "out_of_turn") early.push({ id, evidence });
    }
  }
  if (early.length === 0 || Object.keys(refusals).length === chosen.length) return refusals;
  for (const { id } of early) delete refusals[id];
  return { ...refusals, ...(await approveEach(early, comment, onApproved)) };
}
