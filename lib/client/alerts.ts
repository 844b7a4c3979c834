import { KINDS, type Kind } from "@/lib/model/reliability/alert-kinds";
import type {
  DeliveryView,
  DestinationRequest,
  DestinationView,
  NewMute,
  SavedDestination,
} from "@/lib/model/reliability/alerts";
import { api, useAction, usePagedList } from "./http";

export type { DeliveryView, DestinationRequest, DestinationView, Kind };
export { KINDS };
export type Channel = DestinationView["channel"];

const pathOf = (name: string) => `/destinations/${encodeURIComponent(name)}`;

export const useDestinations = () => usePagedList<DestinationView>("/destinations", { limit: 200 });

export const useDeliveries = (name: string) =>
  usePagedList<DeliveryView>(`${pathOf(name)}/deliveries`, { limit: 20 });

export const readDestination = (name: string) => api.get<DestinationView>(pathOf(name));

export function useSaveDestination() {
  return useAction(({ name, destination }: { name: string; destination: DestinationRequest }) =>
    api.put<SavedDestination>(pathOf(name), destination),
  );
}

export const useDeleteDestination = (name: string) => useAction(() => api.delete(pathOf(name)));

export const useTestDestination = (name: string) =>
  useAction(() => api.post<DeliveryView>(`${pathOf(name)}/test`));

export const useRetryFailed = (name: string) => useAction(() => api.post(`${pathOf(name)}/retry`));

export const useMute = (name: string) =>
  useAction((mute: NewMute) => api.post(`${pathOf(name)}/mutes`, mute));

export const useUnmute = (name: string) =>
  useAction((id: string) => api.delete(`${pathOf(name)}/mutes/${id}`));
