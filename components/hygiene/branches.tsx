"use client";

import { RefreshCw } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Callout, ErrorCallout } from "@/components/ui/callout";
import { Section } from "@/components/ui/card";
import { QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { type HygieneView, useCheckNow, useHygiene } from "@/lib/client/hygiene";
import { useHasRole } from "@/lib/client/me";
import { PastRetention, UnownedBranches } from "./lists";

function LastCheck({ stores }: Pick<HygieneView, "stores">) {
  if (stores.length === 0) return "There are no stores yet.";
  const [oldest] = stores.map(({ checkedAt }) => checkedAt ?? "").sort();
  if (!oldest) return "Some stores have not been checked yet.";
  return (
    <>
      What clean-up has left in the stores, as of <RelativeTime time={oldest} />. Each pipeline sets its own
      retention.
    </>
  );
}

function Overview({ stores }: Pick<HygieneView, "stores">) {
  const check = useCheckNow();
  const canCheck = useHasRole("approver") && stores.length > 0;
  return (
    <Section
      title="Branches"
      description={<LastCheck stores={stores} />}
      actions={
        canCheck && (
          <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate()}>
            Check now
          </Button>
        )
      }
    >
      <div className="space-y-2">
        <ErrorCallout error={check.error} />
        {stores.map(
          ({ name, fault }) =>
            fault && (
              <Callout
                key={name}
                tone="warning"
                title={`Bypasses and branches in ${name} could not be checked`}
                text={fault}
              />
            ),
        )}
      </div>
    </Section>
  );
}

export function Branches() {
  return (
    <QueryState query={useHygiene()}>
      {({ stores, pastRetention, unownedBranches }) => (
        <div className="space-y-6">
          <Overview stores={stores} />
          <PastRetention count={pastRetention} />
          <UnownedBranches count={unownedBranches} />
        </div>
      )}
    </QueryState>
  );
}
