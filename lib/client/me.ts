import { type QueryClient, useMutation } from "@tanstack/react-query";
import { ROLES, type Role } from "@/lib/model/access/actor";
import type { Restriction } from "@/lib/model/pipelines/pipeline";
import { type Page, POLL, request, useApi } from "./http";

export type { Role };
export type Me = { id: string; name: string; role: Role; kind: string };

export function useMe() {
  return useApi<Me>("/me", {}, { refetchInterval: POLL.slow });
}

/** Decides only what is shown: the server checks the role again on every call. */
export function useHasRole(role: Role): boolean {
  const me = useMe().data;
  return me !== undefined && ROLES.indexOf(me.role) >= ROLES.indexOf(role);
}

/** Whether this user may waive, skip, roll back, move watermarks and accept a bypass in all of these pipelines. */
export function useMayOverride(...pipelines: string[]): { may: boolean; reason?: string } {
  const isApprover = useHasRole("approver");
  const restrictions = useApi<Page<Restriction>>("/me/restrictions", {}, { refetchInterval: POLL.slow }).data;
  if (!isApprover || !restrictions) return { may: false };
  const reason = restrictions.items.find(({ pipeline }) => pipelines.includes(pipeline))?.reason;
  return { may: reason === undefined, reason };
}

const SIGN_OUT = ["sign-out"];

/** From the click until the page has gone. */
export function isSigningOut(client: QueryClient): boolean {
  const attempts = client.getMutationCache().findAll({ mutationKey: SIGN_OUT });
  return attempts.some(({ state }) => state.status !== "error");
}

export function useSignOut() {
  return useMutation({
    mutationKey: SIGN_OUT,
    mutationFn: () => request("POST", "/api/auth/sign-out", {}),
    // A full load, so that nothing of this person's stays in memory.
    onSuccess: () => window.location.assign("/sign-in"),
  });
}
