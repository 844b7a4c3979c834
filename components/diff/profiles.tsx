import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { formatNumber, formatPercent } from "@/components/ui/format";
import { Table, Td, Tr } from "@/components/ui/table";
import type { ColumnDiff, ColumnProfile, Comparison } from "@/lib/client/diffs";
import { Value } from "./value";

type MeasureProps = { column: ColumnDiff; of: (profile: ColumnProfile) => string | null };

/** One figure, with the earlier one beneath it if that was different. */
function Measure({ column, of }: MeasureProps) {
  const [before, after] = [column.before, column.after].map((profile) => profile && of(profile));
  const show = (value: string | null | undefined) =>
    typeof value === "string" ? <Value value={value} /> : "–";
  if (!column.before || !column.after || before === after) {
    return <span className="text-muted">{show(after ?? before)}</span>;
  }
  return (
    <>
      <span className="block font-medium">{show(after)}</span>
      <span className="block whitespace-nowrap text-muted">was {show(before)}</span>
    </>
  );
}

export function Profiles({ table, comparison }: { table: string; comparison: Comparison }) {
  const paired = comparison.changed + comparison.unchanged;
  return (
    <div className="space-y-1.5">
      <h3 className="font-medium">Columns</h3>
      <Card>
        <Table label={`Column profiles of ${table}`} csv={comparison.columns} className="max-h-96">
          {comparison.columns.map((column) => (
            <Tr key={column.name} className="text-xs *:py-1.5 *:align-top">
              <Td head="Column" className="space-x-1.5 whitespace-nowrap">
                <span className="font-mono">{column.name}</span>
                {comparison.key?.includes(column.name) && <Badge>Key</Badge>}
                {column.masked && <Badge title="Sensitive: its values are masked">Masked</Badge>}
                {!column.after && <Badge tone="danger">Dropped</Badge>}
                {!column.before && comparison.rowsBefore !== null && <Badge tone="success">Added</Badge>}
              </Td>
              <Td
                head="Rows changed"
                numeric
                className={column.changed ? "font-medium text-warning" : "text-muted"}
              >
                {column.changed
                  ? `${formatNumber(column.changed)} (${formatPercent(column.changed, paired)})`
                  : (column.changed ?? "–")}
              </Td>
              <Td head="Nulls" numeric>
                <Measure column={column} of={({ nulls }) => formatNumber(nulls)} />
              </Td>
              <Td head="Distinct" numeric>
                <Measure column={column} of={({ distinct }) => formatNumber(distinct)} />
              </Td>
              <Td head="Min" numeric>
                <Measure column={column} of={({ min }) => min} />
              </Td>
              <Td head="Max" numeric>
                <Measure column={column} of={({ max }) => max} />
              </Td>
            </Tr>
          ))}
        </Table>
      </Card>
    </div>
  );
}
