import type { ReactNode } from "react";
import { GateBadge } from "@/components/lineage/gate-badge";
import { NodeLink } from "@/components/lineage/node-link";
import { Tags } from "@/components/lineage/node-page";
import { withLags } from "@/components/lineage/node-state";
import { ownerNames } from "@/components/lineage/owners";
import { NodeLine } from "@/components/lineage/status-line";
import { PagedTable, Td, Tr } from "@/components/ui/table";
import { useDatasets } from "@/lib/client/lineage-details";
import { useFreshness } from "@/lib/client/reliability";

export function DatasetTable({
  filter,
  empty,
}: {
  filter: Record<string, string | undefined>;
  empty: ReactNode;
}) {
  const datasets = useDatasets(filter);
  const statuses = withLags(
    datasets.data?.map(({ status }) => status) ?? [],
    useFreshness({}).data?.items ?? [],
  );
  return (
    <PagedTable label="Datasets" query={datasets} empty={empty}>
      {(dataset) => (
        <Tr key={dataset.id}>
          <Td head="Dataset" className="min-w-44">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-1 pl-5.5">
              <div className="-ml-5.5">
                <NodeLink node={dataset} />
              </div>
              <Tags node={dataset} />
            </div>
            <p className="wrap-anywhere pl-5.5 text-muted text-xs">{dataset.namespace}</p>
          </Td>
          <Td head="Owner" secondary>
            {ownerNames(dataset.owners).join(", ")}
          </Td>
          <Td head="Gate" secondary>
            {dataset.pipeline && <GateBadge pipeline={dataset.pipeline} />}
          </Td>
          <Td head="State">
            <div className="flex flex-wrap items-center gap-1.5 text-muted text-xs">
              <NodeLine status={statuses.get(dataset.id) ?? dataset.status} />
            </div>
          </Td>
        </Tr>
      )}
    </PagedTable>
  );
}
