"use client";

import { Crosshair, X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge } from "@/components/ui/status-badge";
import {
  graphHref,
  jobHref,
  type NodeRef,
  type NodeStatus,
  type NodeView,
  useNode,
  useRuns,
} from "@/lib/client/lineage";
import { NodeIcon } from "./node-link";
import { RunStateBadge } from "./run-state";

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section>
      <h3 className="mb-1.5 font-medium text-muted text-xs">{title}</h3>
      {children}
    </section>
  );
}

function GateFacts({ pipeline, publish, audit, publishedAt }: NonNullable<NodeStatus["gate"]>) {
  return (
    <>
      <Fact label="Pipeline">
        <Link href={`/pipelines/${encodeURIComponent(pipeline)}`} className="link">
          {pipeline}
        </Link>
      </Fact>
      {publish && (
        <Fact label="Publish">
          <StatusBadge status={publish.state} />{" "}
          <Link href={`/publishes/${publish.id}`} className="link">
            {publish.key}
          </Link>
        </Fact>
      )}
      {audit && (
        <Fact label="Audit">
          <StatusBadge status={audit} />
        </Fact>
      )}
      <Fact label="Went live">{publishedAt ? <RelativeTime time={publishedAt} /> : "Not yet"}</Fact>
    </>
  );
}

function RecentRuns({ job }: { job: NodeRef }) {
  const runs = useRuns({ namespace: job.namespace, job: job.name, limit: 8 });
  return (
    <QueryState query={runs} empty={<p className="text-muted">None reported.</p>}>
      {(items) => (
        <ul className="space-y-1.5">
          {items.map((run) => (
            <li key={run.id}>
              <RunStateBadge run={run} /> <RelativeTime time={run.lastEventAt} />
              {run.error && (
                <p className="wrap-anywhere mt-0.5 line-clamp-4 text-danger text-xs">{run.error}</p>
              )}
            </li>
          ))}
        </ul>
      )}
    </QueryState>
  );
}

function Details({ node, status }: { node: NodeView; status?: NodeStatus }) {
  return (
    <>
      {node.description && <p className="wrap-anywhere">{node.description}</p>}
      <Facts>
        {status?.gate && <GateFacts {...status.gate} />}
        {status?.run && (
          <Fact label="Last run">
            <RunStateBadge run={status.run} /> <RelativeTime time={status.run.at} />
          </Fact>
        )}
        {node.parent && (
          <Fact label="Runs under">
            <Link href={jobHref(node.parent)} className="link">
              {node.parent.name}
            </Link>
          </Fact>
        )}
        {node.owners.length > 0 && <Fact label="Owner">{node.owners.join(", ")}</Fact>}
        <Fact label="Last event">
          <RelativeTime time={node.lastSeen} />
        </Fact>
      </Facts>
      {node.type === "job" && (
        <Part title="Recent runs">
          <RecentRuns job={node} />
        </Part>
      )}
      {node.columns.length > 0 && (
        <Part title="Columns">
          <ul className="font-mono text-xs">
            {node.columns.map(({ name, type, description }) => (
              <li
                key={name}
                title={description ?? undefined}
                className="flex justify-between gap-3 border-t py-1"
              >
                <span className="wrap-anywhere">{name}</span>
                <span className="wrap-anywhere text-right text-muted">{type}</span>
              </li>
            ))}
          </ul>
        </Part>
      )}
      {node.sql && (
        <Part title="SQL">
          <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border bg-subtle p-2 text-xs">
            {node.sql.trim()}
          </pre>
        </Part>
      )}
      {node.aliases.length > 0 && (
        <Part title="Also known as">
          {node.aliases.map(({ namespace, name }) => (
            <p key={`${namespace}\n${name}`} className="wrap-anywhere">
              {name} <span className="text-muted">in {namespace}</span>
            </p>
          ))}
        </Part>
      )}
    </>
  );
}

type NodePanelProps = { node: NodeRef; status?: NodeStatus; isStart: boolean; onClose(): void };

export function NodePanel({ node, status, isStart, onClose }: NodePanelProps) {
  return (
    <aside
      aria-label={`About ${node.name}`}
      className="shrink-0 space-y-4 overflow-y-auto p-4 max-lg:border-t lg:w-80 lg:border-l"
    >
      <div className="flex items-start justify-between gap-2">
        <div className="min-w-0">
          <h2 className="wrap-anywhere flex items-center gap-2 font-semibold text-base">
            <NodeIcon type={node.type} />
            {node.name}
          </h2>
          <p className="wrap-anywhere text-muted text-xs">{node.namespace}</p>
        </div>
        <Button variant="ghost" size="sm" icon={X} aria-label="Close the panel" onClick={onClose} />
      </div>
      {!isStart && (
        <ButtonLink size="sm" icon={Crosshair} href={graphHref(node)}>
          Show its lineage
        </ButtonLink>
      )}
      <QueryState query={useNode(node)}>{(details) => <Details node={details} status={status} />}</QueryState>
    </aside>
  );
}
