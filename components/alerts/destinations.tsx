"use client";

import { BellRing, Plus } from "lucide-react";
import { useState } from "react";
import { SecretDialog } from "@/components/settings/secret-dialog";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Code } from "@/components/ui/prose";
import { QueryState } from "@/components/ui/query-state";
import { type DestinationView, useDestinations } from "@/lib/client/alerts";
import { useHasRole } from "@/lib/client/me";
import { DestinationCard } from "./destination-card";
import { DestinationDialog } from "./destination-dialog";

export function Destinations() {
  const destinations = useDestinations();
  const isAdmin = useHasRole("admin");
  const [editing, setEditing] = useState<DestinationView | "new">();
  const [secret, setSecret] = useState<string>();
  return (
    <Section
      title="Destinations"
      description="Who is told when a pipeline needs a person. Alerts are kept and tried again while a destination is down."
      actions={
        isAdmin && (
          <Button variant="primary" icon={Plus} onClick={() => setEditing("new")}>
            Add destination
          </Button>
        )
      }
    >
      <div className="space-y-3">
        <QueryState
          query={destinations}
          empty={
            <Card>
              <EmptyState icon={BellRing} title="No one is alerted yet">
                {isAdmin ? "Add" : "Ask an admin to add"} a Slack or Teams channel, a mailbox or a webhook, to
                hear of a blocked load without watching this dashboard.
              </EmptyState>
            </Card>
          }
        >
          {(items) =>
            items.map((destination) => (
              <DestinationCard
                key={destination.name}
                destination={destination}
                onEdit={() => setEditing(destination)}
              />
            ))
          }
        </QueryState>
      </div>
      {editing && (
        <DestinationDialog
          saved={editing === "new" ? undefined : editing}
          taken={destinations.data?.map(({ name }) => name) ?? []}
          onSecret={setSecret}
          onClose={() => setEditing(undefined)}
        />
      )}
      {secret && (
        <SecretDialog title="Signing secret" secret={secret} onClose={() => setSecret(undefined)}>
          The receiver checks each <Code>webhook-signature</Code> header with it, as in Standard Webhooks.
        </SecretDialog>
      )}
    </Section>
  );
}
