"use client";

import { Prose } from "@/components/ui/prose";
import type { PublishView } from "@/lib/client/publishes";
import { useStore } from "@/lib/client/stores";

/** A rollback in Postgres keeps the columns that the publish added, since a consumer's view may read them by now. */
export function StayingColumns({ publish }: { publish: PublishView }) {
  const { data: store } = useStore(publish.store);
  const added = publish.tables.flatMap(({ name, schemaChanges }) =>
    schemaChanges.flatMap(({ kind, column }) => (kind === "added" ? `\`${name}.${column}\`` : [])),
  );
  if (store?.kind !== "postgres" || added.length === 0) return null;
  return (
    <p className="wrap-anywhere">
      <Prose text={`A column that this version added stays, as NULL: ${added.join(", ")}.`} />
    </p>
  );
}
