"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { Code } from "@/components/ui/prose";
import { deletePipeline, editHref, NEW_PIPELINE_HREF } from "@/lib/client/definitions";
import { useHasRole } from "@/lib/client/me";
import type { PipelineView } from "@/lib/client/pipelines";

export function NewPipelineButton() {
  if (!useHasRole("admin")) return null;
  return (
    <ButtonLink href={NEW_PIPELINE_HREF} variant="primary" icon={Plus}>
      New pipeline
    </ButtonLink>
  );
}

function DeleteDialog({ pipeline, onClose }: { pipeline: PipelineView; onClose: () => void }) {
  const router = useRouter();
  const client = useQueryClient();
  async function confirm() {
    await deletePipeline(pipeline.name);
    // Not read again here, where the page would only learn that its pipeline is gone.
    await client.invalidateQueries({ refetchType: "none" });
    router.push("/pipelines");
  }
  return (
    <ConfirmDialog
      title={
        <>
          Delete <Code>{pipeline.name}</Code>?
        </>
      }
      description="Nothing in a store changes."
      confirmLabel="Delete pipeline"
      variant="danger"
      onConfirm={confirm}
      onClose={onClose}
    >
      <p>
        This removes its definition, its {plural(pipeline.revision, "revision")}, and any results and
        incidents that were reported for it. It cannot be undone.
      </p>
    </ConfirmDialog>
  );
}

export function EditButtons({ pipeline }: { pipeline: PipelineView }) {
  const [deleting, setDeleting] = useState(false);
  if (!useHasRole("admin")) return null;
  return (
    <>
      {pipeline.recent.length === 0 && (
        <Button icon={Trash2} onClick={() => setDeleting(true)}>
          Delete
        </Button>
      )}
      <ButtonLink href={editHref(pipeline.name)} icon={Pencil}>
        Edit
      </ButtonLink>
      {deleting && <DeleteDialog pipeline={pipeline} onClose={() => setDeleting(false)} />}
    </>
  );
}
