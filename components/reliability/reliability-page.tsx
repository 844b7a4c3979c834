"use client";

import { useIsFetching } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { IncidentList } from "@/components/incidents/incident-list";
import { describeOpen } from "@/components/incidents/words";
import { SampleBadge } from "@/components/ui/badge";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { InBrowser } from "@/components/ui/in-browser";
import { PageHeader } from "@/components/ui/page-header";
import { QueryState } from "@/components/ui/query-state";
import { useNow } from "@/components/ui/relative-time";
import { usePipelines } from "@/lib/client/pipelines";
import { type ReliabilityView, useFirstSteps, useReport } from "@/lib/client/reliability";
import { ByGroup, useGrouping } from "./by-group";
import { Calendar } from "./calendar";
import { TroubledChecks } from "./check-rankings";
import { CoverageGaps } from "./coverage";
import { FigureCard, FigureCards } from "./figures";
import { Filters } from "./filters";
import { METRICS } from "./metrics";
import { pipelineScope } from "./pipeline-filters";
import { RowsBehind } from "./rows-behind";
import { boundsOf, formatWindow, periodBefore, type Window, windowOf } from "./window";

const HEADLINE_METRICS = Object.values(METRICS).filter((metric) => metric !== METRICS.hygiene);

function headline(figures: ReliabilityView): string {
  const { gatePassRate, checkPassRate, openIncidents } = figures;
  const open = describeOpen(openIncidents);
  if (gatePassRate.total)
    return `${METRICS.gatePassRate.read(figures).text} of keys passed the gate the first time. ${open}`;
  return checkPassRate.total ? `${METRICS.checkPassRate.read(figures).text} of checks passed. ${open}` : open;
}

/** What `#rows` leads to. The sections above it grow as they load, so it is scrolled to once they all have. */
function RowsAnchor({ children }: { children: ReactNode }) {
  const anchor = useRef<HTMLDivElement>(null);
  const search = useSearchParams().toString();
  const loading = useIsFetching({ predicate: ({ state }) => state.status === "pending" }) > 0;
  const arrivedAt = useRef<string>(undefined);
  useEffect(() => {
    if (location.hash !== "#rows" || loading || arrivedAt.current === search) return;
    const frame = requestAnimationFrame(() => {
      arrivedAt.current = search;
      anchor.current?.scrollIntoView();
      // Left in the address, it would pull the page down again at each change of a filter.
      history.replaceState(null, "", location.pathname + location.search);
    });
    return () => cancelAnimationFrame(frame);
  }, [loading, search]);
  return (
    <div ref={anchor} id="rows" className="scroll-mt-16">
      {children}
    </div>
  );
}

/** The charts of a very long window hold only a part of it. */
function describeCut(window: Window, days: { day: string }[]): string | false {
  const [first = window.first, last = window.last] = [days[0]?.day, days.at(-1)?.day];
  return (
    (first !== window.first || last !== window.last) && `The charts show ${formatWindow({ first, last })}.`
  );
}

function Reliability() {
  const search = useSearchParams();
  const window = windowOf(search, useNow());
  const whose = pipelineScope(search);
  const scope = { ...whose, ...boundsOf(window) };
  const [by] = useGrouping();
  const report = useReport(scope, boundsOf(periodBefore(window)).from, by);
  const pipelines = usePipelines().data;
  const hasResults = useFirstSteps().data?.hasResults;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

  return (
    <>
      <PageHeader
        title="Reliability"
        badges={pipelines?.some(({ sample }) => sample) && <SampleBadge />}
        description={report.data ? headline(report.data.figures) : "\u00a0"}
      />
      <div className="mb-6 flex flex-wrap items-center gap-2">
        <Filters {...window} />
      </div>
      <QueryState
        query={report}
        isEmpty={() => hasResults === false && pipelines?.length === 0}
        empty={
          <Card>
            <EmptyState icon={Activity} title="No data yet" command="tidegate apply pipeline.yaml">
              Pass rates and MTTR appear after a pipeline's first audit. Define a pipeline to begin.
            </EmptyState>
          </Card>
        }
      >
        {(periods) => (
          <div className="space-y-8">
            <Section
              title={formatWindow(window)}
              description={describeCut(window, periods.days)}
              actions={
                <span className="text-muted text-xs">
                  Against {formatWindow(periodBefore(window))}. Days in {timeZone} time
                </span>
              }
            >
              <FigureCards metrics={HEADLINE_METRICS} {...periods} />
            </Section>
            {periods.figures.openIncidents > 0 && (
              <Section
                title="Open incidents"
                count={periods.figures.openIncidents}
                description="They join MTTR when they end."
              >
                <IncidentList
                  filter={{ ...whose, state: "open" }}
                  empty={<EmptyState title="No incident is open" />}
                />
              </Section>
            )}
            <ByGroup {...periods} />
            <Calendar scope={scope} window={window} />
            <TroubledChecks scope={scope} />
            <div className="grid items-start gap-x-4 gap-y-8 lg:grid-cols-3">
              <CoverageGaps scope={scope} />
              <Section title="Branches">
                <FigureCard metric={METRICS.hygiene} {...periods} />
              </Section>
            </div>
            <RowsAnchor>
              <RowsBehind scope={scope} />
            </RowsAnchor>
          </div>
        )}
      </QueryState>
    </>
  );
}

export function ReliabilityPage() {
  return (
    <InBrowser>
      <Reliability />
    </InBrowser>
  );
}
