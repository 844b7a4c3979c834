"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/ui/empty-state";
import { QueryState } from "@/components/ui/query-state";
import { useMe } from "@/lib/client/me";

export function AdminOnly({ what, children }: { what: string; children: ReactNode }) {
  return (
    <QueryState query={useMe()}>
      {({ role }) =>
        role === "admin" ? (
          children
        ) : (
          <EmptyState icon={Lock} title={`Only admins manage ${what}`}>
            Your role is {role}. Ask an admin to make the change.
          </EmptyState>
        )
      }
    </QueryState>
  );
}
