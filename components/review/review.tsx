"use client";

import { PublishBadges } from "@/components/approvals/publish-list";
import { DataDiff } from "@/components/diff/data-diff";
import { Downstream } from "@/components/lineage/downstream";
import { useTitle } from "@/components/lineage/node-page";
import { PublishRuns } from "@/components/lineage/pipeline-runs";
import { Section } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { PageState } from "@/components/ui/page-state";
import { CodeList } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge } from "@/components/ui/status-badge";
import { PublishWatermarks } from "@/components/watermarks/publish-watermarks";
import { pipelineHref } from "@/lib/client/pipelines";
import { type PublishView, usePublish } from "@/lib/client/publishes";
import { AfterPublish } from "./after-publish";
import { Checks } from "./checks";
import { Details } from "./details";
import { DryRunNotice, UnsavedDefinition } from "./dry-run";
import { useEvidencePin } from "./evidence-pin";
import { StoreGuarantees } from "./guarantees";
import { StoreNotes } from "./store-notes";
import { Tables } from "./tables";
import { Timeline } from "./timeline";
import { Verdict } from "./verdict";

function Header({ publish }: { publish: PublishView }) {
  return (
    <PageHeader
      crumbs={[
        { label: "Pipelines", href: "/pipelines" },
        { label: publish.pipeline, href: pipelineHref(publish.pipeline) },
      ]}
      title={
        <>
          {publish.pipeline} <span className="font-normal text-muted">/</span> {publish.key}
        </>
      }
      badges={
        <>
          <StatusBadge status={publish.state} />
          <PublishBadges publish={publish} />
        </>
      }
      description={
        <>
          {publish.openedBy} opened this {publish.dryRun ? "dry run against" : "publish to"}{" "}
          <CodeList names={publish.schemas} /> in {publish.store} <RelativeTime time={publish.createdAt} />
        </>
      }
    />
  );
}

function PublishReview({ publish }: { publish: PublishView }) {
  const pin = useEvidencePin(publish);
  useTitle(`${publish.pipeline} / ${publish.key}`);
  return (
    <>
      <Header publish={publish} />
      {publish.dryRun && <DryRunNotice publish={publish} />}
      <Verdict publish={publish} pin={pin} />
      <div className="grid items-start gap-x-10 gap-y-7 xl:grid-cols-[minmax(0,1fr)_19rem]">
        <div className="min-w-0 space-y-7">
          <StoreNotes publish={publish} />
          <AfterPublish publish={publish} />
          <Checks publish={publish} onWaived={pin.acknowledgeWaiver} />
          {publish.tables.length > 0 && (
            <>
              <Tables publish={publish} />
              {!publish.guarantees.restsOnPipeline && <DataDiff publish={publish} />}
              <Section title="Downstream">
                <Downstream datasets={publish.tables.map(({ dataset }) => dataset)} />
              </Section>
            </>
          )}
          {publish.unsavedDefinition && <UnsavedDefinition yaml={publish.unsavedDefinition} />}
          <PublishRuns publish={publish.id} />
        </div>
        <div className="min-w-0 divide-y *:py-5 *:first:pt-0">
          <Details publish={publish} />
          <PublishWatermarks publish={publish} />
          <Timeline entries={publish.timeline} />
          <StoreGuarantees guarantees={publish.guarantees} />
        </div>
      </div>
    </>
  );
}

export function Review({ id }: { id: string }) {
  return (
    <PageState of="Publish" query={usePublish(id)}>
      {(publish) => <PublishReview publish={publish} />}
    </PageState>
  );
}
