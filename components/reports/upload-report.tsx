"use client";

import { Upload } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { useHasRole } from "@/lib/client/me";
import { useSendReport } from "@/lib/client/reports";

/** `effect` tells what the results will do once they are in. */
export function UploadReport({ path, effect }: { path: string; effect: string }) {
  // Null while the dialog is closed.
  const [files, setFiles] = useState<File[] | null>(null);
  const send = useSendReport(path);
  if (!useHasRole("admin")) return null;
  return (
    <>
      <Button size="sm" icon={Upload} onClick={() => setFiles([])}>
        Upload results
      </Button>
      {files && (
        <ConfirmDialog
          title="Upload a tool's results"
          description={effect}
          confirmLabel="Upload"
          disabled={files.length === 0}
          onConfirm={() => send.mutateAsync(files)}
          onClose={() => setFiles(null)}
        >
          <Field
            label="Result file"
            hint="From dbt, Great Expectations, OpenLineage, Glue or Databricks. Choose dbt's manifest.json along with its results."
          >
            <Input
              type="file"
              multiple
              className="cursor-pointer overflow-hidden pl-0! file:mr-3 file:h-full file:cursor-pointer file:border-r file:border-line-strong file:bg-subtle file:px-3 file:font-medium"
              onChange={(event) => setFiles([...(event.target.files ?? [])])}
            />
          </Field>
        </ConfirmDialog>
      )}
    </>
  );
}
