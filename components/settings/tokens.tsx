"use client";

import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/card";
import { ConfirmDialog } from "@/components/ui/dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Code } from "@/components/ui/prose";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type CreatedToken, type TokenView, useRevokeToken, useTokens } from "@/lib/client/access";
import { AccessBadge } from "./access-badge";
import { NewTokenDialog } from "./new-token-dialog";
import { PipelineLinks } from "./pipeline-links";
import { SecretDialog } from "./secret-dialog";

function TimeOrNever({ time }: { time: string | null }) {
  return time ? <RelativeTime time={time} /> : <span className="text-muted">Never</span>;
}

function TokenRow({ token }: { token: TokenView }) {
  const revoke = useRevokeToken(token.id);
  const [revoking, setRevoking] = useState(false);
  return (
    <Tr>
      <Td className="wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{token.name}</span>
          <AccessBadge state={token.state} />
        </div>
        <div className="text-muted">
          <span className="font-mono text-xs">{token.prefix}…</span> by {token.createdBy}
        </div>
      </Td>
      <Td>
        <PipelineLinks
          names={token.pipelines}
          none={token.scope === "metrics" ? "Metrics only" : "Lineage only"}
        />
      </Td>
      <Td secondary>
        <TimeOrNever time={token.lastUsedAt} />
      </Td>
      <Td secondary>
        <TimeOrNever time={token.expiresAt} />
      </Td>
      <Td className="text-right">
        {token.state === "active" && (
          <Button size="sm" onClick={() => setRevoking(true)}>
            Revoke
          </Button>
        )}
        {revoking && (
          <ConfirmDialog
            title={`Revoke ${token.name}?`}
            description="Whatever uses this token is refused from now on, also in the middle of a run. This cannot be undone."
            confirmLabel="Revoke token"
            variant="danger"
            onConfirm={() => revoke.mutateAsync()}
            onClose={() => setRevoking(false)}
          >
            <p>
              Last used: <TimeOrNever time={token.lastUsedAt} />
            </p>
          </ConfirmDialog>
        )}
      </Td>
    </Tr>
  );
}

export function Tokens() {
  const tokens = useTokens();
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<CreatedToken>();
  return (
    <Section
      title="Pipeline tokens"
      description="A token writes, submits and reports for its own pipelines, and sends lineage. It cannot approve."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Card>
        <QueryState
          query={tokens}
          empty={
            <EmptyState icon={KeyRound} title="No tokens yet">
              Create one for each scheduler or job, and give it to <Code>tidegate run</Code> as{" "}
              <Code>TIDEGATE_TOKEN</Code>.
            </EmptyState>
          }
        >
          {(items) => (
            <Table
              label="Tokens"
              head={
                <>
                  <Th>Token</Th>
                  <Th>Pipelines</Th>
                  <Th secondary>Last used</Th>
                  <Th secondary>Expires</Th>
                  <Th>
                    <span className="sr-only">Actions</span>
                  </Th>
                </>
              }
            >
              {items.map((token) => (
                <TokenRow key={token.id} token={token} />
              ))}
            </Table>
          )}
        </QueryState>
        <LoadMore query={tokens} />
      </Card>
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
