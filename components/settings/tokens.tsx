"use client";

import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Code } from "@/components/ui/prose";
import type { CreatedToken } from "@/lib/client/access";
import { NewTokenDialog } from "./new-token-dialog";
import { SecretDialog } from "./secret-dialog";
import { TokenList } from "./token-list";

export function Tokens() {
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreatedToken>();
  return (
    <Section
      title="Tokens"
      description="A pipeline token writes, submits and reports, and cannot approve. Everyone's personal tokens are listed too."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <TokenList
        path="/tokens"
        empty={
          <EmptyState icon={KeyRound} title="No tokens yet">
            Create one for each scheduler or job, and give it to <Code>tidegate run</Code> as{" "}
            <Code>TIDEGATE_TOKEN</Code>.
          </EmptyState>
        }
      />
      {creating && <NewTokenDialog onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && (
        <SecretDialog
          title={`Token ${created.name}`}
          secret={created.token}
          onClose={() => setCreated(undefined)}
        >
          {created.scope === "metrics" ? (
            <>
              Have Prometheus send it as a bearer token to <Code>/api/v1/metrics</Code>.
            </>
          ) : (
            <>
              Set it as <Code>TIDEGATE_TOKEN</Code> where the pipeline runs, or send it as a bearer token.
            </>
          )}
        </SecretDialog>
      )}
    </Section>
  );
}
