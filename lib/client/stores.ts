import type { ConnectionTest, HookFile, StoreView } from "@/lib/stores/views";
import { api, useAction, useApi, usePagedList } from "./http";

export type { ConnectionTest, StoreView };
export type StoreSettings = StoreView["settings"];

const storePath = (name: string) => `/stores/${encodeURIComponent(name)}`;

export function useStores() {
  return usePagedList<StoreView>("/stores", { limit: 200 });
}

export function useStore(name: string) {
  return useApi<StoreView>(storePath(name));
}

export function useSaveStore() {
  return useAction(({ name, kind, settings }: Pick<StoreView, "name" | "kind" | "settings">) =>
    api.put<StoreView>(storePath(name), { ...settings, kind }),
  );
}

export function useTestStore(name: string) {
  return useAction(() => api.post<ConnectionTest>(`${storePath(name)}/test`));
}

export function useHookFile(name: string) {
  return useApi<HookFile>(`${storePath(name)}/hook`);
}

export function useDeleteStore(name: string) {
  return useAction(() => api.delete(storePath(name)));
}
