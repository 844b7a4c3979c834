"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { RelativeTime } from "@/components/ui/relative-time";
import { PagedTable, Td, Th, Tr } from "@/components/ui/table";
import { type TokensPath, type TokenView, useRevokeToken, useTokens } from "@/lib/client/access";
import { AccessBadge } from "./access-badge";
import { PipelineLinks } from "./pipeline-links";

function TimeOrNever({ time }: { time: string | null }) {
  return time ? <RelativeTime time={time} /> : <span className="text-muted">Never</span>;
}

function TokenRow({ token, path }: { token: TokenView; path: TokensPath }) {
  const revoke = useRevokeToken(path, token.id);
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
        {token.role ? (
          `Personal, ${token.role === "viewer" ? "read-only" : `as ${token.role}`}`
        ) : (
          <PipelineLinks
            names={token.pipelines}
            none={token.scope === "metrics" ? "Metrics only" : "Lineage only"}
          />
        )}
        {token.scope === "dry_runs" && <div className="text-muted">Dry runs only</div>}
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

export function TokenList({ path, empty }: { path: TokensPath; empty: ReactNode }) {
  const tokens = useTokens(path);
  return (
    <PagedTable
      query={tokens}
      empty={empty}
      label="Tokens"
      head={
        <>
          <Th>Token</Th>
          <Th>Access</Th>
          <Th secondary>Last used</Th>
          <Th secondary>Expires</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </>
      }
    >
      {(token) => <TokenRow key={token.id} token={token} path={path} />}
    </PagedTable>
  );
}
