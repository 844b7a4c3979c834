"use client";

import { Badge } from "@/components/ui/badge";
import { formatDuration, secondsSince } from "@/components/ui/format";
import { RelativeTime, useNow } from "@/components/ui/relative-time";
import type { PipelineSummary } from "@/lib/client/pipelines";

export function isLate({ publishedAt, freshnessSeconds }: PipelineSummary, now: number): boolean {
  return (
    publishedAt !== null && freshnessSeconds !== null && secondsSince(publishedAt, now) > freshnessSeconds
  );
}

/** The age of a pipeline's live data, against its limit. */
export function Freshness({ pipeline }: { pipeline: PipelineSummary }) {
  const now = useNow();
  const { store, publishedAt, freshnessSeconds } = pipeline;
  if (publishedAt === null) return <span className="text-muted">{store ? "Nothing live" : "–"}</span>;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5">
      <span>
        <RelativeTime age time={publishedAt} /> old
      </span>
      {freshnessSeconds !== null && (
        <span className="whitespace-nowrap text-muted">(limit {formatDuration(freshnessSeconds)})</span>
      )}
      {isLate(pipeline, now) && <Badge tone="danger">Late</Badge>}
    </span>
  );
}
