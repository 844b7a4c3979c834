"use client";

import { Download, RefreshCw } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { useRebuild } from "@/lib/client/ingest";
import { useHasRole } from "@/lib/client/me";

export function AdminActions() {
  const [asking, setAsking] = useState(false);
  const rebuild = useRebuild();
  if (!useHasRole("admin")) return null;
  return (
    <>
      <Button icon={Download} onClick={() => window.location.assign("/api/v1/lineage/export")}>
        Export the log
      </Button>
      <Button icon={RefreshCw} onClick={() => setAsking(true)}>
        Rebuild
      </Button>
      {asking && (
        <ConfirmDialog
          title="Rebuild the graph from the event log?"
          confirmLabel="Rebuild"
          onConfirm={() => rebuild.mutateAsync()}
          onClose={() => setAsking(false)}
        >
          <p>
            Every event is projected again, also those that were set aside. Until that ends, the graph and the
            impact of a publish are incomplete for everyone. Edges that people added stay, and no data
            changes.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}
