import type { Assignee, IncidentDetail, IncidentEvent, Suspect } from "@/lib/model/reliability/incidents";
import type { IncidentView } from "@/lib/model/reliability/metrics";
import { api, type Page, POLL, useAction, useApi, usePagedList } from "./http";
import type { Scope } from "./reliability";

export type { IncidentDetail, IncidentEvent, IncidentView, Suspect };

export type IncidentFilter = Scope & {
  state?: IncidentView["state"] | "acknowledged";
  kind?: string;
  assignee?: string;
};

/** The incident's page, and also its path in the API. */
export const incidentHref = (id: string) => `/incidents/${encodeURIComponent(id)}`;

export function useIncidents(filter: IncidentFilter) {
  return usePagedList<IncidentView>("/incidents", { ...filter, limit: 20 });
}

export function useIncident(id: string) {
  return useApi<IncidentDetail>(incidentHref(id));
}

export function useSuspects(id: string) {
  return useApi<Page<Suspect>>(`${incidentHref(id)}/upstream`, {}, { refetchInterval: POLL.slow });
}

export function useAssignees() {
  return useApi<Page<Assignee>>("/incidents/assignees", {}, { refetchInterval: POLL.slow });
}

type Responses = {
  acknowledge: undefined;
  assign: { assignee: string | null };
  notes: { text: string };
  "root-cause": { text: string };
  close: { reason: string };
};

export function useResponse<Name extends keyof Responses>(id: string, name: Name) {
  return useAction((body: Responses[Name]) => api.post<IncidentDetail>(`${incidentHref(id)}/${name}`, body));
}
