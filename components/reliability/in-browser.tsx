"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { Loading } from "@/components/ui/query-state";

const neverChanges = () => () => undefined;

/** For what shows days of the viewer's time zone, which the server does not know. */
export function InBrowser({ children }: { children: ReactNode }) {
  const inBrowser = useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
  return inBrowser ? children : <Loading />;
}
