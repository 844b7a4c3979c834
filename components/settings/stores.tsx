"use client";

import { Database, Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { QueryState } from "@/components/ui/query-state";
import { useHasRole } from "@/lib/client/me";
import { useStores } from "@/lib/client/stores";
import { StoreCard } from "./store-card";
import { StoreDialog } from "./store-dialog";

export function Stores() {
  const stores = useStores();
  const isAdmin = useHasRole("admin");
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Stores"
      description="The systems that hold your data, and what each can promise about a publish."
      actions={
        isAdmin && (
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            Add store
          </Button>
        )
      }
    >
      <div className="space-y-3">
        <QueryState
          query={stores}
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
      {adding && <StoreDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
