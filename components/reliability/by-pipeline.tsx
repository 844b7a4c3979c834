"use client";

import { formatNumber, plural } from "@/components/ui/format";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { PipelineReliability, Rate } from "@/lib/client/reliability";
import { formatLength, formatRate } from "./figures";
import { PipelineLink, type Rows, RowsLink } from "./links";

type CellProps = { pipeline: string; rows: Rows; value: string; basis: string | null; secondary?: boolean };

function FigureCell({ pipeline, rows, value, basis, secondary }: CellProps) {
  return (
    <Td numeric secondary={secondary}>
      {basis === null ? (
        <span className="text-muted">{value}</span>
      ) : (
        <RowsLink rows={rows} pipeline={pipeline} className="name-link">
          {value}
          <span className="block font-normal text-muted text-xs">{basis}</span>
        </RowsLink>
      )}
    </Td>
  );
}

const rateCell = (rate: Rate) => ({
  value: formatRate(rate),
  basis: rate.total ? `${formatNumber(rate.passed)} of ${formatNumber(rate.total)}` : null,
});

export function ByPipeline({ pipelines }: { pipelines: PipelineReliability[] }) {
  const head = (
    <>
      <Th>Pipeline</Th>
      <Th secondary>Owner</Th>
      <Th numeric>Gate pass rate</Th>
      <Th numeric secondary>
        Check pass rate
      </Th>
      <Th numeric>MTTR</Th>
      <Th numeric secondary>
        Open incidents
      </Th>
    </>
  );
  return (
    <Table label="Reliability by pipeline" head={head}>
      {pipelines.map(({ pipeline, sample, owner, gatePassRate, checkPassRate, mttr, openIncidents }) => (
        <Tr key={pipeline}>
          <Td>
            <PipelineLink pipeline={pipeline} sample={sample} />
          </Td>
          <Td secondary className="text-muted">
            {owner}
          </Td>
          <FigureCell pipeline={pipeline} rows="keys" {...rateCell(gatePassRate)} />
          <FigureCell pipeline={pipeline} rows="results" secondary {...rateCell(checkPassRate)} />
          <FigureCell
            pipeline={pipeline}
            rows="incidents"
            value={formatLength(mttr.meanSeconds)}
            basis={mttr.count ? plural(mttr.count, "incident") : null}
          />
          <Td numeric secondary>
            {formatNumber(openIncidents)}
          </Td>
        </Tr>
      ))}
    </Table>
  );
}
