"use client";

import { Database, Plus } from "lucide-react";
import { Card, Section } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { QueryState } from "@/components/ui/query-state";
import { useHasRole } from "@/lib/client/me";
import { useStores } from "@/lib/client/stores";
import { StoreCard } from "./store-card";
import { StoreDialog } from "./store-dialog";

export function Stores() {
  const isAdmin = useHasRole("admin");
  return (
    <Section
      title="Stores"
      description="The systems that hold your data, and what each can promise about a publish."
      actions={
        isAdmin && (
          <DialogButton variant="primary" icon={Plus} dialog={<StoreDialog />}>
            Add store
          </DialogButton>
        )
      }
    >
      <div className="space-y-3">
        <QueryState
          query={useStores()}
          empty={
            <Card>
              <EmptyState icon={Database} title="No stores yet">
                {isAdmin ? "Add" : "Ask an admin to add"} the warehouse that your pipelines write to. Its
                tables stay untouched until you adopt them.
              </EmptyState>
            </Card>
          }
        >
          {(items) => items.map((store) => <StoreCard key={store.name} store={store} />)}
        </QueryState>
      </div>
    </Section>
  );
}
