"use client";

import { Activity } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useSyncExternalStore } from "react";
import { IncidentList } from "@/components/incidents/incident-list";
import { SampleBadge } from "@/components/ui/badge";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { Loading, QueryState } from "@/components/ui/query-state";
import { useNow } from "@/components/ui/relative-time";
import { type ReliabilityView, useReliability, useReliabilityByPipeline } from "@/lib/client/reliability";
import { ByPipeline } from "./by-pipeline";
import { Figures, formatRate } from "./figures";
import { Filters } from "./filters";
import { RowsBehind } from "./rows-behind";
import { formatWindow, midnight, windowOf } from "./window";

function headline({ gatePassRate, openIncidents }: ReliabilityView): string {
  const open = openIncidents
    ? `${plural(openIncidents, "incident is", "incidents are")} open.`
    : "No incident is open.";
  return gatePassRate.total
    ? `${formatRate(gatePassRate)} of keys passed the gate the first time. ${open}`
    : open;
}

function Reliability() {
  const search = useSearchParams();
  const window = windowOf(search, useNow());
  const pipeline = search.get("pipeline") ?? "";
  const scope = {
    pipeline,
    from: midnight(window.first).toISOString(),
    to: midnight(window.last, 1).toISOString(),
  };
  const reliability = useReliability(scope);
  const pipelines = useReliabilityByPipeline(scope);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

  return (
    <>
      <PageHeader
        title="Reliability"
        badges={pipelines.data?.items.some(({ sample }) => sample) && <SampleBadge />}
        description={reliability.data && headline(reliability.data)}
        actions={<Filters {...window} pipeline={pipeline} />}
      />
      <QueryState
        query={reliability}
        isEmpty={({ checkPassRate }) => checkPassRate.total === 0 && pipelines.data?.items.length === 0}
        empty={
          <Card>
            <EmptyState icon={Activity} title="No data yet" command="tidegate apply pipeline.yaml">
              Pass rates and MTTR appear after a pipeline's first audit. Define a pipeline to begin.
            </EmptyState>
          </Card>
        }
      >
        {(figures) => (
          <div className="space-y-8">
            <Section
              title={formatWindow(window)}
              actions={<span className="text-muted text-xs">Days in {timeZone} time</span>}
            >
              <Figures figures={figures} scope={scope} />
            </Section>
            {figures.openIncidents > 0 && (
              <Section
                title="Open incidents"
                count={figures.openIncidents}
                description="They join MTTR when they end."
              >
                <IncidentList
                  filter={{ state: "open", pipeline }}
                  empty={<EmptyState title="No incident is open" />}
                />
              </Section>
            )}
            {!pipeline && (
              <Section title="By pipeline">
                <Card>
                  <QueryState query={pipelines}>{({ items }) => <ByPipeline pipelines={items} />}</QueryState>
                </Card>
              </Section>
            )}
            <RowsBehind scope={scope} />
          </div>
        )}
      </QueryState>
    </>
  );
}

const neverChanges = () => () => undefined;

/** Its days are those of the viewer's time zone, which the server does not know. */
export function ReliabilityPage() {
  const inBrowser = useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
  return inBrowser ? <Reliability /> : <Loading />;
}
