"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/ui/empty-state";
import { QueryState } from "@/components/ui/query-state";
import { useMe } from "@/lib/client/me";

type AdminOnlyProps = { what: string; verb?: string; children: ReactNode };

export function AdminOnly({ what, verb = "manage", children }: AdminOnlyProps) {
  return (
    <QueryState query={useMe()}>
      {({ role }) =>
        role === "admin" ? (
          children
        ) : (
          <EmptyState icon={Lock} title={`Only admins ${verb} ${what}`}>
            Your role is {role}. Ask an admin.
          </EmptyState>
        )
      }
    </QueryState>
  );
}
