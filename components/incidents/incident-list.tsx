import type { ReactNode } from "react";
import { PipelineLink } from "@/components/reliability/links";
import { SampleBadge } from "@/components/ui/badge";
import { formatDuration, listSome } from "@/components/ui/format";
import { NameLink } from "@/components/ui/link";
import { Prose } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/relative-time";
import { NumberTd, PagedTable, Td, Tr } from "@/components/ui/table";
import { type IncidentFilter, type IncidentView, incidentHref, useIncidents } from "@/lib/client/incidents";
import { IncidentBadge, secondsToAcknowledge, titleOf } from "./words";

const CHECKS_NAMED = 3;

const LABELS = {
  open: "Open incidents",
  ended: "Ended incidents",
  closed: "Closed incidents",
  acknowledged: "Acknowledged incidents",
};

function rowOf(incident: IncidentView, open: boolean) {
  const waited = secondsToAcknowledge(incident);
  return (
    <Tr key={incident.id}>
      <Td head="Incident" className="wrap-anywhere sm:min-w-44">
        <span className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <NameLink href={incidentHref(incident.id)}>{titleOf(incident)}</NameLink>
          <IncidentBadge incident={incident} />
          {incident.sample && <SampleBadge />}
        </span>
        <span className="line-clamp-1 text-muted">
          <Prose text={incident.rootCause ?? listSome(incident.checks, CHECKS_NAMED)} />
        </span>
      </Td>
      <Td head="Pipeline" secondary className="wrap-anywhere min-w-40">
        <PipelineLink pipeline={incident.pipeline} sample={false} />
        <span className="text-muted">{incident.owner}</span>
      </Td>
      <Td head="Assignee" secondary>
        {incident.assignee?.name ?? <span className="text-muted">Nobody</span>}
      </Td>
      {!open && (
        <>
          <Td head="Ended" numeric secondary className="text-muted">
            {incident.endedAt && <RelativeTime time={incident.endedAt} />}
          </Td>
          <NumberTd head="To acknowledge" secondary value={waited} format={formatDuration} />
        </>
      )}
      <Td head={open ? "Open for" : "Lasted"} numeric>
        {incident.endedAt ? formatDuration(incident.seconds) : <RelativeTime time={incident.openedAt} age />}
      </Td>
    </Tr>
  );
}

type IncidentListProps = { filter: IncidentFilter; label?: string; empty: ReactNode };

export function IncidentList({ filter, label, empty }: IncidentListProps) {
  const open = filter.state === "open";
  return (
    <PagedTable
      label={label ?? (filter.state ? LABELS[filter.state] : "Incidents")}
      query={useIncidents(filter)}
      empty={empty}
    >
      {(incident) => rowOf(incident, open)}
    </PagedTable>
  );
}
