"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { PipelineLink } from "@/components/reliability/links";
import { SampleBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { formatDuration } from "@/components/ui/format";
import { Prose } from "@/components/ui/prose";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type IncidentFilter, type IncidentView, incidentHref, useIncidents } from "@/lib/client/incidents";
import { IncidentBadge, secondsToAcknowledge, titleOf } from "./words";

const CHECKS_NAMED = 3;

const LABELS = {
  open: "Open incidents",
  ended: "Ended incidents",
  closed: "Closed incidents",
  acknowledged: "Acknowledged incidents",
};

function summaryOf({ rootCause, checks }: IncidentView): string {
  const others = checks.length - CHECKS_NAMED;
  return rootCause ?? checks.slice(0, CHECKS_NAMED).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

function IncidentRow({ incident, open }: { incident: IncidentView; open: boolean }) {
  const waited = secondsToAcknowledge(incident);
  return (
    <Tr>
      <Td className="wrap-anywhere sm:min-w-44">
        <span className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <Link href={incidentHref(incident.id)} className="name-link">
            {titleOf(incident)}
          </Link>
          <IncidentBadge incident={incident} />
          {incident.sample && <SampleBadge />}
        </span>
        <span className="line-clamp-1 text-muted">
          <Prose text={summaryOf(incident)} />
        </span>
      </Td>
      <Td className="wrap-anywhere min-w-24">
        <PipelineLink pipeline={incident.pipeline} sample={false} />
        <span className="text-muted max-sm:hidden">{incident.owner}</span>
      </Td>
      <Td secondary>{incident.assignee?.name ?? <span className="text-muted">Nobody</span>}</Td>
      {!open && (
        <>
          <Td numeric secondary className="text-muted">
            {incident.endedAt && <RelativeTime time={incident.endedAt} />}
          </Td>
          <Td numeric secondary>
            {waited !== null && formatDuration(waited)}
          </Td>
        </>
      )}
      <Td numeric>
        {incident.endedAt ? formatDuration(incident.seconds) : <RelativeTime time={incident.openedAt} age />}
      </Td>
    </Tr>
  );
}

type IncidentListProps = { filter: IncidentFilter; label?: string; empty: ReactNode };

export function IncidentList({ filter, label, empty }: IncidentListProps) {
  const query = useIncidents(filter);
  const open = filter.state === "open";
  const head = (
    <>
      <Th>Incident</Th>
      <Th>Pipeline</Th>
      <Th secondary>Assignee</Th>
      {!open && (
        <>
          <Th numeric secondary>
            Ended
          </Th>
          <Th numeric secondary>
            To acknowledge
          </Th>
        </>
      )}
      <Th numeric>{open ? "Open for" : "Lasted"}</Th>
    </>
  );
  return (
    <Card>
      <QueryState query={query} empty={empty}>
        {(incidents) => (
          <Table label={label ?? (filter.state ? LABELS[filter.state] : "Incidents")} head={head}>
            {incidents.map((incident) => (
              <IncidentRow key={incident.id} incident={incident} open={open} />
            ))}
          </Table>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}
