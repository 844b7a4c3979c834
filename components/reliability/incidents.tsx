"use client";

import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { formatDuration } from "@/components/ui/format";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusIcon, statusLook } from "@/components/ui/status-badge";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type IncidentView, type Scope, useIncidents } from "@/lib/client/reliability";
import { PipelineLink, PublishLink } from "./links";

const CHECKS_NAMED = 2;

function Cause({ incident }: { incident: IncidentView }) {
  const { cause, dataset, checks, openedByPublishId } = incident;
  const status = cause === "failed_check" ? "fail" : cause;
  const others = checks.length - CHECKS_NAMED;
  return (
    <div className="flex flex-wrap items-center gap-x-2">
      <span className="flex items-center gap-1.5 whitespace-nowrap">
        <StatusIcon status={status} />
        <PublishLink id={openedByPublishId}>{statusLook(status).label}</PublishLink>
      </span>
      <span className="wrap-anywhere text-muted max-sm:hidden">
        {dataset && `${dataset}: `}
        {checks.slice(0, CHECKS_NAMED).join(", ")}
        {others > 0 && ` and ${others} more`}
      </span>
    </div>
  );
}

type IncidentsProps = { state: "open" | "ended"; scope: Partial<Scope>; empty: ReactNode };

export function Incidents({ state, scope, empty }: IncidentsProps) {
  const query = useIncidents(state, scope);
  const ended = state === "ended";
  const head = (
    <>
      <Th>Pipeline</Th>
      <Th>Cause</Th>
      {ended && <Th secondary>Ended</Th>}
      <Th numeric>{ended ? "Lasted" : "Open for"}</Th>
    </>
  );
  return (
    <Card>
      <QueryState query={query} empty={empty}>
        {(incidents) => (
          <Table label={ended ? "Ended incidents" : "Open incidents"} head={head}>
            {incidents.map((incident) => (
              <Tr key={incident.id}>
                <Td>
                  <PipelineLink pipeline={incident.pipeline} sample={incident.sample} />
                </Td>
                <Td>
                  <Cause incident={incident} />
                </Td>
                {incident.endedAt && (
                  <Td secondary>
                    <PublishLink id={incident.endedByPublishId}>
                      <RelativeTime time={incident.endedAt} />
                    </PublishLink>
                  </Td>
                )}
                <Td numeric>
                  {ended ? formatDuration(incident.seconds) : <RelativeTime time={incident.openedAt} age />}
                </Td>
              </Tr>
            ))}
          </Table>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}
