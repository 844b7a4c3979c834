"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { useSettled } from "@/components/search/use-settled";
import { AdminOnly } from "@/components/settings/admin-only";
import { Button, ButtonLink } from "@/components/ui/button";
import { Callout, ErrorCallout } from "@/components/ui/callout";
import { CardSection, Note, Section } from "@/components/ui/card";
import { ConfirmDialog } from "@/components/ui/dialog";
import { PageHeader } from "@/components/ui/page-header";
import { PageState } from "@/components/ui/page-state";
import { type RevisionView, useDraftPreview, useLatestRevision } from "@/lib/client/definitions";
import { useMe } from "@/lib/client/me";
import { pipelineHref } from "@/lib/client/pipelines";
import { BasicFields } from "./basics";
import { readBasics, readTableNames, writeBasics } from "./draft";
import { useKeptText } from "./kept-text";
import { SaveDialog } from "./save-dialog";
import { TargetTables } from "./target-tables";
import { YamlEditor } from "./yaml-editor";

const NEW_DEFINITION = 'name: ""\napproval: manual\n';
const TYPING_PAUSE_MS = 300;

function Editor({ pipeline, latest }: { pipeline?: string; latest?: RevisionView }) {
  const router = useRouter();
  const edit = useKeptText(`definition ${useMe().data?.id} ${pipeline ?? ""}`, latest, NEW_DEFINITION);
  const { text, setText, base, isEdited } = edit;
  const [cancelling, setCancelling] = useState(false);
  const [saving, setSaving] = useState(false);
  const settled = useSettled(text, TYPING_PAUSE_MS);
  const preview = useDraftPreview({ yaml: settled, pipeline });
  const isChecked = settled === text && !preview.isPlaceholderData;
  const change = isChecked ? preview.data?.change : undefined;
  const place = readBasics(settled);
  const back = pipeline ? pipelineHref(pipeline) : "/pipelines";
  // A fault can arise under the open dialog, which must not come back by itself once that is put right.
  if (saving && !change) setSaving(false);

  return (
    <>
      <PageHeader
        crumbs={[
          { label: "Pipelines", href: "/pipelines" },
          ...(pipeline ? [{ label: pipeline, href: back }] : []),
        ]}
        title={pipeline ? `Edit ${pipeline}` : "New pipeline"}
        description={
          base
            ? `You are changing revision ${base.revision}. You will see what that does before it is saved.`
            : "Pick a store and a target, then add its tables with the checks that their data suggests."
        }
        actions={
          <>
            {isEdited ? (
              <Button onClick={() => setCancelling(true)}>Cancel</Button>
            ) : (
              <ButtonLink href={back}>Cancel</ButtonLink>
            )}
            <Button variant="primary" disabled={!change || !isEdited} onClick={() => setSaving(true)}>
              Review and save
            </Button>
          </>
        }
      />
      {edit.isRestored && (
        <Callout
          role="status"
          tone="warning"
          title="Your unsaved text is back"
          className="mb-5"
          action={<Button onClick={edit.discard}>Discard it</Button>}
        >
          You left this page before saving it.
        </Callout>
      )}
      <BasicFields
        basics={readBasics(text)}
        isNew={!pipeline}
        onChange={(changes) => setText(writeBasics(text, changes))}
      />
      <ErrorCallout error={preview.error} title="The definition could not be checked" className="mb-5" />
      <div className="grid items-start gap-x-8 gap-y-7 xl:grid-cols-[minmax(0,1fr)_22rem]">
        <Section
          title="Definition"
          description="The same YAML as in a pipeline file. Comments are not saved."
        >
          <YamlEditor
            text={text}
            faults={(isEdited || base ? preview.data?.faults : null) ?? []}
            onChange={setText}
          />
        </Section>
        <CardSection title="Tables in the target" description="As consumers read them today.">
          {place?.store && place.target ? (
            <TargetTables
              place={place}
              pipeline={pipeline}
              listed={readTableNames(settled)}
              text={text}
              onChange={setText}
            />
          ) : (
            <Note>
              {place ? "Pick a store and a target to see its tables." : "Correct the YAML to see the tables."}
            </Note>
          )}
        </CardSection>
      </div>
      {cancelling && (
        <ConfirmDialog
          title="Discard your changes?"
          description="They have not been saved."
          confirmLabel="Discard"
          variant="danger"
          onConfirm={async () => {
            edit.discard();
            router.push(back);
          }}
          onClose={() => setCancelling(false)}
        />
      )}
      {saving && change && (
        <SaveDialog
          change={change}
          base={base}
          onSaved={() => {
            edit.forget();
            router.push(`${pipelineHref(change.definition.name)}?tab=${base ? "revisions" : "definition"}`);
          }}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}

function FromLatestRevision({ name }: { name: string }) {
  return (
    <PageState of="Pipeline" query={useLatestRevision(name)}>
      {(latest) => <Editor pipeline={name} latest={latest} />}
    </PageState>
  );
}

/** With no name, a new pipeline. */
export function PipelineEditor({ name }: { name?: string }) {
  return <AdminOnly what="pipelines">{name ? <FromLatestRevision name={name} /> : <Editor />}</AdminOnly>;
}
