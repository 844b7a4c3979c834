"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, SampleBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { CsvExport } from "@/components/ui/csv-export";
import { Prose } from "@/components/ui/prose";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge } from "@/components/ui/status-badge";
import { type PublishFilter, type PublishSummary, publishHref, usePublishes } from "@/lib/client/publishes";
import { ResultCounts } from "./result-counts";

export function PublishBadges({ publish }: { publish: PublishSummary }) {
  return (
    <>
      {publish.attempt > 1 && <Badge>Attempt {publish.attempt}</Badge>}
      {publish.waivedChecks > 0 && <Badge tone="warning">{publish.waivedChecks} waived</Badge>}
      {publish.sample && <SampleBadge />}
    </>
  );
}

function PublishRow({ publish, showPipeline }: { publish: PublishSummary; showPipeline: boolean }) {
  return (
    <li className="relative flex flex-wrap items-start gap-x-4 gap-y-1.5 px-4 py-3 hover:bg-subtle lg:flex-nowrap">
      <div className="flex w-26 shrink-0">
        <StatusBadge status={publish.state} />
      </div>
      <div className="min-w-0 grow max-lg:order-last max-lg:w-full">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          {/* The link covers its whole row. */}
          <Link
            href={publishHref(publish.id)}
            className="name-link wrap-anywhere after:absolute after:inset-0"
          >
            {showPipeline && (
              <>
                {publish.pipeline} <span className="font-normal text-muted">/</span>{" "}
              </>
            )}
            {publish.key}
          </Link>
          <PublishBadges publish={publish} />
        </div>
        <p className="wrap-anywhere mt-0.5 text-muted">
          <Prose text={publish.verdict} />
        </p>
      </div>
      <div className="flex shrink-0 justify-end pt-px max-xl:hidden">
        <ResultCounts counts={publish.counts} />
      </div>
      {showPipeline && (
        <div className="min-w-0 truncate text-muted max-lg:flex-1 max-lg:text-right lg:ml-2 lg:w-32 lg:shrink-0">
          {publish.owner ?? "No owner"}
        </div>
      )}
      <div className="relative ml-auto shrink-0 text-right text-muted tabular-nums lg:w-20">
        <RelativeTime time={publish.stateAt} />
      </div>
    </li>
  );
}

export function PublishList({ filter, empty }: { filter: PublishFilter; empty: ReactNode }) {
  const query = usePublishes(filter);
  return (
    <Card>
      <QueryState query={query} empty={empty}>
        {(publishes) => (
          <>
            <ul className="divide-y">
              {publishes.map((publish) => (
                <PublishRow key={publish.id} publish={publish} showPipeline={!filter.pipeline} />
              ))}
            </ul>
            <CsvExport label="Publishes" />
          </>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}
