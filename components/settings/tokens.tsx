"use client";

import { KeyRound } from "lucide-react";
import { EmptyState } from "@/components/ui/empty-state";
import { Code } from "@/components/ui/prose";
import { NewTokenDialog } from "./new-token-dialog";
import { TokenList } from "./token-list";

export function Tokens() {
  return (
    <TokenList
      title="Tokens"
      description="A pipeline token writes, submits and reports, and cannot approve. Everyone's personal tokens are listed too."
      path="/tokens"
      empty={
        <EmptyState icon={KeyRound} title="No tokens yet">
          Create one for each scheduler or job, and give it to <Code>tidegate run</Code> as{" "}
          <Code>TIDEGATE_TOKEN</Code>.
        </EmptyState>
      }
      NewDialog={NewTokenDialog}
      usage={(created) =>
        created.scope === "metrics" ? (
          <>
            Have Prometheus send it as a bearer token to <Code>/api/v1/metrics</Code>.
          </>
        ) : (
          <>
            Set it as <Code>TIDEGATE_TOKEN</Code> where the pipeline runs, or send it as a bearer token.
          </>
        )
      }
    />
  );
}
