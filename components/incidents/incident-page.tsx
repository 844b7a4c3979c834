"use client";

import { CheckLink } from "@/components/checks/check-link";
import { Bypasses } from "@/components/hygiene/bypasses";
import { Downstream } from "@/components/lineage/downstream";
import { NodeLink } from "@/components/lineage/node-link";
import { PipelineLink, PublishLink } from "@/components/reliability/links";
import { SampleBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { CardSection, Section } from "@/components/ui/card";
import { Fact, Facts, TimeFact } from "@/components/ui/facts";
import { formatDuration } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { PageState } from "@/components/ui/page-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { type IncidentDetail, useIncident } from "@/lib/client/incidents";
import { useHasRole } from "@/lib/client/me";
import { publishHref } from "@/lib/client/publishes";
import { Acknowledge, Assign, CloseByHand, TextForm } from "./responses";
import { Suspects } from "./suspects";
import { Timeline } from "./timeline";
import { IncidentBadge, secondsToAcknowledge, titleOf } from "./words";

type Props = { incident: IncidentDetail };

const DATASETS_NAMED = 5;

const WAY_OUT = {
  gated: "It ends when the pipeline next publishes.",
  observed: "No gate held this data back. It ends when each failed check has passed again.",
  bypass: "It ends when a person accepts the change, or a publish replaces it.",
};

function headline({ state, kind, seconds }: IncidentDetail): string {
  const length = formatDuration(seconds);
  if (state === "open") return `Open for ${length}. ${WAY_OUT[kind]}`;
  return state === "ended"
    ? `It ended after ${length}.`
    : `Closed after ${length} with no recovery, so it is not in MTTR.`;
}

function Details({ incident, editable }: Props & { editable: boolean }) {
  const { pipeline, owner, tier, openedAt, lastFailedAt, endedAt, datasets } = incident;
  const waited = secondsToAcknowledge(incident);
  return (
    <Section title="Details">
      <Facts>
        <Fact label="Pipeline">
          <PipelineLink pipeline={pipeline} sample={false} />
        </Fact>
        {owner && <Fact label="Owner">{owner}</Fact>}
        {tier !== null && <Fact label="Tier">{tier}</Fact>}
        <Fact label="Kind">
          <span className="capitalize">{incident.kind}</span>
        </Fact>
        <Fact label="Opened">
          <PublishLink id={incident.openedByPublishId}>
            <RelativeTime time={openedAt} />
          </PublishLink>
        </Fact>
        {lastFailedAt > openedAt && <TimeFact label="Last failed" time={lastFailedAt} />}
        {waited !== null && (
          <Fact label="Time to acknowledge">
            {formatDuration(waited)}, by {incident.acknowledgedBy}
          </Fact>
        )}
        {endedAt && (
          <Fact label="Ended">
            <PublishLink id={incident.endedByPublishId}>
              <RelativeTime time={endedAt} />
            </PublishLink>
          </Fact>
        )}
        {!editable && <Fact label="Assignee">{incident.assignee?.name ?? "Nobody"}</Fact>}
        {!editable && incident.rootCause && <Fact label="Root cause">{incident.rootCause}</Fact>}
      </Facts>
      <div className="mt-3 space-y-1">
        {datasets.slice(0, DATASETS_NAMED).map((dataset) => (
          <NodeLink key={dataset.name} node={{ type: "dataset", ...dataset }} />
        ))}
        {datasets.length > DATASETS_NAMED && (
          <p className="text-muted">and {datasets.length - DATASETS_NAMED} more</p>
        )}
      </div>
    </Section>
  );
}

function Failures({ incident: { failures, pipeline, datasetNamespace } }: Props) {
  if (failures.length === 0) return null;
  return (
    <CardSection title="Checks that failed" count={failures.length}>
      <ul className="max-h-80 divide-y overflow-y-auto">
        {failures.map(({ table, name }) => (
          <li key={`${table} ${name}`} className="wrap-anywhere px-4 py-2">
            <CheckLink check={{ pipeline, namespace: datasetNamespace, table, name }} />{" "}
            <span className="text-muted">{table}</span>
          </li>
        ))}
      </ul>
    </CardSection>
  );
}

/** The failing rows and the decisions that end an incident are on its publish's page. */
function LatestPublish({ incident: { state, timeline } }: Props) {
  const publish = timeline.findLast((event) => event.publish)?.publish;
  if (state !== "open" || !publish) return null;
  return <ButtonLink href={publishHref(publish.id)}>Open the publish</ButtonLink>;
}

function Incident({ incident }: Props) {
  const { id, datasets } = incident;
  const canRespond = useHasRole("approver");
  return (
    <>
      <PageHeader
        crumbs={[{ label: "Incidents", href: "/incidents" }]}
        title={titleOf(incident)}
        badges={
          <>
            <IncidentBadge incident={incident} />
            {incident.sample && <SampleBadge />}
          </>
        }
        description={headline(incident)}
        actions={
          <>
            {canRespond && <Acknowledge incident={incident} />}
            <LatestPublish incident={incident} />
            {canRespond && <CloseByHand incident={incident} />}
          </>
        }
      />
      {incident.kind === "bypass" && incident.state === "open" && incident.pipeline && (
        <Bypasses pipeline={incident.pipeline} onIncident />
      )}
      <div className="grid items-start gap-x-10 gap-y-7 xl:grid-cols-[minmax(0,1fr)_19rem]">
        <div className="min-w-0 space-y-7">
          <Failures incident={incident} />
          <Section title="Likely upstream cause">
            <Suspects incident={incident} />
          </Section>
          <Section title="Timeline">
            <Timeline incident={incident} />
            {canRespond && (
              <div className="mt-4">
                <TextForm id={id} path="notes" label="Note" button="Add note" />
              </div>
            )}
          </Section>
          {datasets.length > 0 && (
            <Section title="Downstream">
              <Downstream datasets={datasets} />
            </Section>
          )}
        </div>
        <div className="min-w-0 space-y-5">
          <Details incident={incident} editable={canRespond} />
          {canRespond && (
            <>
              <Assign incident={incident} />
              <TextForm
                id={id}
                path="root-cause"
                label="Root cause"
                button="Save root cause"
                saved={incident.rootCause ?? ""}
              />
            </>
          )}
        </div>
      </div>
    </>
  );
}

export function IncidentPage({ id }: { id: string }) {
  return (
    <PageState of="Incident" query={useIncident(id)}>
      {(incident) => <Incident incident={incident} />}
    </PageState>
  );
}
