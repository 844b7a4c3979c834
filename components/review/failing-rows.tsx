import clsx from "clsx";
import { Card } from "@/components/ui/card";
import { formatNumber } from "@/components/ui/format";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { ResultView, Sample } from "@/lib/client/publishes";

function Value({ value }: { value: string | null }) {
  if (value === null) return <span className="italic">NULL</span>;
  return (
    <span title={value} className="block max-w-72 truncate">
      {value}
    </span>
  );
}

export function FailingRows({ result, sample }: { result: ResultView; sample: Sample }) {
  const shown = sample.rows.length;
  const mark = (index: number) =>
    sample.columns[index] === result.column &&
    (result.status === "fail" ? "bg-danger-soft text-danger" : "bg-warning-soft text-warning");
  return (
    <Card>
      <Table
        label={`Failing rows of ${result.name}`}
        csv={{ header: sample.columns, rows: sample.rows }}
        className="max-h-80"
        head={sample.columns.map((column, index) => (
          <Th key={index} className="font-mono">
            {column}
          </Th>
        ))}
      >
        {sample.rows.map((row, at) => (
          <Tr key={at} className="font-mono text-xs *:py-1">
            {row.map((value, index) => (
              <Td key={index} className={clsx(mark(index))}>
                <Value value={value} />
              </Td>
            ))}
          </Tr>
        ))}
      </Table>
      {result.failedRows !== null && result.failedRows > shown && (
        <p className="border-t bg-subtle px-4 py-1.5 text-muted text-xs">
          A sample of {shown}, from {formatNumber(result.failedRows)} failing rows
        </p>
      )}
    </Card>
  );
}
