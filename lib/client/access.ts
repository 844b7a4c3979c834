import { useMutation, useQuery } from "@tanstack/react-query";
import type {
  CreatedToken,
  Credentials,
  InvitationView,
  LinkUse,
  LinkView,
  NewToken,
  NewUser,
  SetupState,
  TokenView,
  UserChange,
  UserView,
} from "@/lib/access/views";
import { api, request, useAction, useApi, usePagedList } from "./http";
import { localPath } from "./local-path";

export { MIN_PASSWORD_LENGTH, ROLES } from "@/lib/access/actor";
export type { CreatedToken, InvitationView, LinkView, TokenView, UserView };

async function signIn(credentials: Credentials, next: string | null): Promise<void> {
  await request("POST", "/api/auth/sign-in/email", credentials);
  // A full load, so that no refusal from before the sign-in stays in memory.
  window.location.replace(localPath(next));
}

export function useSignIn(next: string | null) {
  return useMutation({ mutationFn: (credentials: Credentials) => signIn(credentials, next) });
}

export function useSetupState() {
  return useApi<SetupState>("/setup");
}

/** Read once: a link that has just been used would otherwise turn into an error. */
export function useLink(code: string | undefined) {
  return useQuery({
    queryKey: ["/setup/inspect", code],
    queryFn: () => api.post<LinkView>("/setup/inspect", { code }),
    enabled: code !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
    refetchInterval: false,
  });
}

export function useRedeemLink() {
  return useMutation({
    mutationFn: async (use: LinkUse) => {
      const { email } = await api.post<UserView>("/setup", use);
      await signIn({ email, password: use.password }, null);
    },
  });
}

export function useUsers() {
  return usePagedList<UserView>("/users");
}

export function useInviteUser() {
  return useAction((user: NewUser) => api.post<InvitationView>("/users", user));
}

export function useUpdateUser(id: string) {
  return useAction((change: UserChange) => api.patch<UserView>(`/users/${id}`, change));
}

export function usePasswordLink(id: string) {
  return useAction(() => api.post<InvitationView>(`/users/${id}/link`));
}

export function useTokens() {
  return usePagedList<TokenView>("/tokens");
}

export function useCreateToken() {
  return useAction((token: NewToken) => api.post<CreatedToken>("/tokens", token));
}

export function useRevokeToken(id: string) {
  return useAction(() => api.delete<TokenView>(`/tokens/${id}`));
}
