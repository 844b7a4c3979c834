"use client";

import { useSearchParams } from "next/navigation";
import { GraphButton, LINEAGE_CRUMB, useTitle } from "@/components/lineage/node-page";
import { RunStateBadge } from "@/components/lineage/run-state";
import { Expired } from "@/components/retention/expired";
import { formatDuration } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { PageState } from "@/components/ui/page-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Tabs } from "@/components/ui/tabs";
import { jobHref } from "@/lib/client/lineage";
import { type RunDetails, type RunQuery, useRun } from "@/lib/client/lineage-details";
import { RunEvents } from "./run-events";
import { RunOverview } from "./run-overview";
import { secondsOf } from "./run-table";

function Outcome({ run }: { run: RunDetails }) {
  if (!run.reported) return "Only its children have named this run, so its state is not known.";
  const seconds = secondsOf(run);
  return (
    <>
      <RunStateBadge run={run} /> {run.state === "running" && !run.silent && "Last event "}
      <RelativeTime time={run.endedAt ?? run.lastEventAt} />
      {seconds !== null && `, after ${formatDuration(seconds)}`}.
      {run.silent && " It never reported an end, and may have been killed."}
    </>
  );
}

function Run({ run, query }: { run: RunDetails; query: RunQuery }) {
  const title = `Run of ${run.job.name}`;
  useTitle(title);
  return (
    <>
      <PageHeader
        crumbs={[LINEAGE_CRUMB, { label: run.job.name, href: jobHref(run.job) }]}
        title={title}
        description={<Outcome run={run} />}
        actions={<GraphButton node={{ type: "job", ...run.job }} />}
      />
      {run.eventsExpired && (
        <Expired className="mb-5">
          {run.events > 0 ? "Its earliest events" : "Its events"} have passed their retention, and with them
          the facets, SQL and stack trace that they held.
        </Expired>
      )}
      <Tabs
        label="Run"
        tabs={[
          { id: "overview", label: "Overview", content: <RunOverview run={run} /> },
          {
            id: "events",
            label: "Raw events",
            count: run.events,
            content: <RunEvents run={query} expired={run.eventsExpired} />,
          },
        ]}
      />
    </>
  );
}

export function RunPage() {
  const params = useSearchParams();
  const query = {
    namespace: params.get("namespace") ?? "",
    job: params.get("job") ?? "",
    runId: params.get("runId") ?? "",
  };
  return (
    <PageState of="Run" query={useRun(query)}>
      {(run) => <Run run={run} query={query} />}
    </PageState>
  );
}
