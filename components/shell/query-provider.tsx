"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError, POLL, queryString } from "@/lib/client/http";

const SIGN_IN = "/sign-in";

function signInIfNeeded(error: Error): void {
  const { pathname, search } = window.location;
  if (error instanceof ApiError && error.status === 401 && pathname !== SIGN_IN) {
    window.location.replace(`${SIGN_IN}${queryString({ next: pathname + search })}`);
  }
}

const isRefusal = (error: Error) => error instanceof ApiError && error.status >= 400 && error.status < 500;

function createClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({ onError: signInIfNeeded }),
    defaultOptions: {
      queries: {
        refetchInterval: POLL.normal,
        retry: (failures, error) => failures < 1 && !isRefusal(error),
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
