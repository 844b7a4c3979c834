"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError, POLL, queryString, READ_RETRIES } from "@/lib/client/http";
import { isSigningOut } from "@/lib/client/me";

const SIGN_IN = "/sign-in";

function signInIfNeeded(error: Error): void {
  const { pathname, search } = window.location;
  if (error instanceof ApiError && error.status === 401 && pathname !== SIGN_IN) {
    window.location.replace(`${SIGN_IN}${queryString({ next: pathname + search })}`);
  }
}

function createClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    // Whoever signs in after a sign-out must not be sent to the last person's page.
    queryCache: new QueryCache({ onError: (error) => isSigningOut(client) || signInIfNeeded(error) }),
    defaultOptions: {
      queries: {
        refetchInterval: POLL.normal,
        ...READ_RETRIES,
        networkMode: "always",
      },
      // By default a write made offline is held and sent later: an approval must never fire by surprise.
      mutations: { networkMode: "always" },
    },
  });
  return client;
}

export function QueryProvider({ children }: { children: ReactNode }) {
  const [client] = useState(createClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
