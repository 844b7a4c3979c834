"use client";

import { PublishList } from "@/components/approvals/publish-list";
import { IncidentList } from "@/components/incidents/incident-list";
import { FigureCards } from "@/components/reliability/figures";
import { LagTable } from "@/components/reliability/lag-table";
import { HEADLINES } from "@/components/reliability/metrics";
import { boundsOf, DEFAULT_RANGE, periodBefore, windowOf } from "@/components/reliability/window";
import { Note, Section } from "@/components/ui/card";
import { plural } from "@/components/ui/format";
import { InBrowser } from "@/components/ui/in-browser";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { QuerySection, QueryState } from "@/components/ui/query-state";
import { useNow } from "@/components/ui/relative-time";
import { useIncidents } from "@/lib/client/incidents";
import { useMe } from "@/lib/client/me";
import { countHeldUp, usePublishCounts, useWaiting } from "@/lib/client/publishes";
import { type FirstSteps, useFirstSteps, useFreshness, useTrend } from "@/lib/client/reliability";
import { Checklist } from "./checklist";

const more = (href: string, label: string) => (
  <Link href={href} className="link text-xs">
    {label}
  </Link>
);

/** How many of each thing need a person. Undefined until all are known. */
function useNeeds() {
  const counts = usePublishCounts().data;
  const late = useFreshness({}).data?.items.filter((lag) => lag.late);
  const incidents = useIncidents({ state: "open" });
  if (!counts || !late || !incidents.data) return undefined;
  return {
    pending: counts.pending,
    stuck: countHeldUp(counts),
    late: late.length,
    open: incidents.data.length,
    orMore: incidents.hasNextPage,
  };
}

function headline({ pending, stuck, late, open, orMore }: NonNullable<ReturnType<typeof useNeeds>>): string {
  const parts = [
    pending > 0 && `${plural(pending, "publish waits", "publishes wait")} for approval`,
    stuck > 0 && `${plural(stuck, "publish is", "publishes are")} held up`,
    late > 0 && `${plural(late, "pipeline is", "pipelines are")} late`,
    open > 0 && `${orMore ? "over " : ""}${plural(open, "incident is", "incidents are")} open`,
  ].filter((part) => part !== false);
  if (parts.length === 0) return "All is well: nothing waits, nothing is late, and no incident is open.";
  return `${new Intl.ListFormat("en").format(parts).replace(/^o/, "O")}.`;
}

function AssignedToMe({ id }: { id: string }) {
  const filter = { state: "open", assignee: id } as const;
  if (!useIncidents(filter).data?.length) return null;
  return (
    <Section title="Assigned to you">
      <IncidentList filter={filter} label="Incidents assigned to you" empty={null} />
    </Section>
  );
}

function Late({ count }: { count: number | undefined }) {
  return (
    <QuerySection title="Late" count={count} query={useFreshness({})}>
      {({ items }) => {
        const late = items.filter((lag) => lag.late);
        if (late.length > 0) return <LagTable label="Late pipelines" lags={late} />;
        const limited = items.some(({ limitSeconds }) => limitSeconds !== null);
        return (
          <Note>
            {limited
              ? "Every pipeline is within its freshness limit."
              : "No pipeline with data has a freshness limit."}
          </Note>
        );
      }}
    </QuerySection>
  );
}

function Trend({ gated }: { gated: boolean }) {
  const window = windowOf(new URLSearchParams(), useNow());
  const trend = useTrend(boundsOf(window), boundsOf(periodBefore(window)).from);
  const { gatePassRate, checkPassRate, mttr, timeToAcknowledge } = HEADLINES;
  const metrics = gated ? [gatePassRate, checkPassRate, mttr] : [checkPassRate, mttr, timeToAcknowledge];
  return (
    <Section title={`The last ${DEFAULT_RANGE} days`} actions={more("/reliability", "All metrics")}>
      <QueryState query={trend}>{(periods) => <FigureCards metrics={metrics} {...periods} />}</QueryState>
    </Section>
  );
}

function Today({ progress }: { progress: FirstSteps }) {
  const needs = useNeeds();
  const me = useMe().data;
  const waiting = useWaiting();
  const { gated, hasPublished, hasStore } = progress;
  return (
    <>
      <PageHeader title="Overview" description={needs ? headline(needs) : "\u00a0"} />
      <div className="space-y-8">
        {hasStore && !hasPublished && <Checklist progress={progress} />}
        {me && <AssignedToMe id={me.id} />}
        {gated && (
          <>
            <Section
              title={waiting.isMine ? "Waiting for you" : "Waiting for approval"}
              count={waiting.count}
              actions={more("/approvals", "All approvals")}
            >
              <PublishList
                excerpt
                filter={{ ...waiting.filter, limit: 5 }}
                empty={
                  needs?.pending
                    ? "Nothing waits for you. What is pending needs someone else."
                    : "Nothing waits for approval."
                }
              />
            </Section>
            <Section title="Held up" count={needs?.stuck}>
              <PublishList
                excerpt
                filter={{ heldUp: true, order: "newest", limit: 5 }}
                empty="No publish is blocked, stale, failed or unknown."
              />
            </Section>
          </>
        )}
        <Late count={needs?.late} />
        <Section
          title="Open incidents"
          count={needs?.orMore ? undefined : needs?.open}
          actions={more("/incidents", "All incidents")}
        >
          <IncidentList filter={{ state: "open" }} empty="No incident is open." />
        </Section>
        <InBrowser>
          <Trend gated={gated} />
        </InBrowser>
      </div>
    </>
  );
}

export function Overview() {
  return (
    <QueryState query={useFirstSteps()}>
      {(progress) =>
        progress.gated || progress.hasResults ? (
          <Today progress={progress} />
        ) : (
          <>
            <PageHeader
              title="Overview"
              description="Nothing has been audited yet. Four steps put a gate in front of your first table."
            />
            <Checklist progress={progress} />
          </>
        )
      }
    </QueryState>
  );
}
