"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError, POLL, queryString, READ_RETRIES } from "@/lib/client/http";

const SIGN_IN = "/sign-in";

function signInIfNeeded(error: Error): void {
  const { pathname, search } = window.location;
  if (error instanceof ApiError && error.status === 401 && pathname !== SIGN_IN) {
    window.location.replace(`${SIGN_IN}${queryString({ next: pathname + search })}`);
  }
}

function createClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({ onError: signInIfNeeded }),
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
}

export function QueryProvider({ children }: { children: ReactNode }) {
  const [client] = useState(createClient);
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
