"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { SampleBadge } from "@/components/ui/badge";
import { queryString } from "@/lib/client/http";
import { pipelineHref } from "@/lib/client/pipelines";
import { publishHref } from "@/lib/client/publishes";

export type Rows = "keys" | "results" | "incidents";

type RowsLinkProps = { rows: Rows; pipeline?: string; className?: string; children: ReactNode };

/** Leads from a figure to the rows behind it, in the same window. */
export function RowsLink({ rows, pipeline, className, children }: RowsLinkProps) {
  const params = {
    ...Object.fromEntries(useSearchParams()),
    rows,
    only: null,
    ...(pipeline && { pipeline }),
  };
  return (
    <Link href={`/reliability${queryString(params)}#rows`} className={className}>
      {children}
    </Link>
  );
}

export function PipelineLink({ pipeline, sample }: { pipeline: string | null; sample: boolean }) {
  if (!pipeline) return <span className="text-muted">No pipeline</span>;
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      <Link href={pipelineHref(pipeline)} className="name-link">
        {pipeline}
      </Link>
      {sample && <SampleBadge />}
    </span>
  );
}

/** Plain text where there is no publish to lead to. */
export function PublishLink({ id, children }: { id: string | null; children: ReactNode }) {
  if (!id) return children;
  return (
    <Link href={publishHref(id)} className="name-link">
      {children}
    </Link>
  );
}
