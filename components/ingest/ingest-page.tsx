"use client";

import { LineageTabs } from "@/components/lineage/tabs";
import { Expired } from "@/components/retention/expired";
import { Section } from "@/components/ui/card";
import { Input, Select } from "@/components/ui/field";
import { plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { RelativeTime } from "@/components/ui/relative-time";
import { useUrlState } from "@/components/ui/url-state";
import { type IngestSummary, useIngestSummary } from "@/lib/client/ingest";
import { AdminActions } from "./admin-actions";
import { EventDialog } from "./event-dialog";
import { EventList } from "./event-list";
import { RefusalList } from "./refusal-list";

const FILTERS = {
  "": "Everything",
  refused: "Refused",
  doubted: "With doubts",
  set_aside: "Set aside",
  waiting: "Waiting",
};

function Summary({ lastReceivedAt, waiting, setAside, refusedLastDay }: IngestSummary) {
  const troubles = [
    refusedLastDay > 0 && `${plural(refusedLastDay, "refusal")} in the last 24 h.`,
    setAside > 0 && `${plural(setAside, "event is", "events are")} set aside.`,
    waiting > 0 && `${plural(waiting, "event waits", "events wait")} to be projected.`,
  ].filter(Boolean);
  if (!lastReceivedAt) return `No event has been accepted yet. ${troubles.join(" ")}`;
  return (
    <>
      The last event arrived <RelativeTime time={lastReceivedAt} />.{" "}
      {troubles.join(" ") || "Every accepted event is in the graph."}
    </>
  );
}

export function IngestPage() {
  const summary = useIngestSummary().data;
  const [q, setQ] = useUrlState("q");
  const [chosen, setOnly] = useUrlState("only");
  const [event, openEvent] = useUrlState("event");
  const only = Object.hasOwn(FILTERS, chosen) ? chosen : "";
  return (
    <>
      <PageHeader
        title="Lineage"
        description={summary ? <Summary {...summary} /> : "\u00a0"}
        actions={<AdminActions />}
      />
      <LineageTabs />
      <div className="mb-5 flex flex-wrap gap-2">
        <Input
          type="search"
          aria-label="Search events"
          placeholder="Job, dataset, sender or run id"
          maxLength={1000}
          defaultValue={q}
          onChange={({ target }) => setQ(target.value)}
          className="sm:max-w-sm"
        />
        <Select
          aria-label="Show"
          value={only}
          onChange={setOnly}
          className="max-sm:w-full"
          options={Object.entries(FILTERS)}
        />
      </div>
      <div className="space-y-8">
        {(only === "" || only === "refused") && (
          <RefusalList q={q} onShowAll={only === "" ? () => setOnly("refused") : undefined} />
        )}
        {only !== "refused" && (
          <Section title="Accepted" actions={<span className="text-muted text-xs">Newest first</span>}>
            <EventList q={q} only={only} onOpen={openEvent} expired={Boolean(summary?.expiredUntil)} />
            {summary?.expiredUntil && (
              <Expired className="mt-2.5">
                Events that arrived until <RelativeTime time={summary.expiredUntil} /> have passed their
                retention. What they added to the graph stays.
              </Expired>
            )}
          </Section>
        )}
      </div>
      {event && <EventDialog id={event} onClose={() => openEvent(null)} />}
    </>
  );
}
