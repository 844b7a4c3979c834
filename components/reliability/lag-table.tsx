import { Badge } from "@/components/ui/badge";
import { formatDuration, formatExact } from "@/components/ui/format";
import { Table, Td, Tr } from "@/components/ui/table";
import type { FreshnessView } from "@/lib/client/reliability";
import { PipelineLink, PublishLink } from "./links";

const BASES = { column: "Its newest row", publish: "Its last publish", result: "Its last result" };

export function LagTable({ label, lags }: { label: string; lags: FreshnessView[] }) {
  return (
    <Table label={label} csv={lags}>
      {lags.map(({ pipeline, sample, owner, publishId, basis, asOf, lagSeconds, limitSeconds, late }) => (
        <Tr key={pipeline}>
          <Td head="Pipeline">
            <PipelineLink pipeline={pipeline} sample={sample} />
          </Td>
          <Td head="Owner" secondary className="text-muted">
            {owner}
          </Td>
          <Td head="Measured from" secondary>
            <PublishLink id={publishId}>{BASES[basis]}</PublishLink>
          </Td>
          <Td head="Lag" numeric title={formatExact(asOf)}>
            {late && (
              <Badge tone="danger" className="mr-2">
                {formatDuration(lagSeconds - (limitSeconds ?? 0))} late
              </Badge>
            )}{" "}
            {formatDuration(lagSeconds)}
          </Td>
          <Td head="Limit" numeric secondary className="text-muted">
            {limitSeconds === null ? "None" : formatDuration(limitSeconds)}
          </Td>
        </Tr>
      ))}
    </Table>
  );
}
