import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import type { CsvSource } from "@/components/ui/csv-export";
import { plural } from "@/components/ui/format";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { ChangedRow, RowSample } from "@/lib/client/diffs";
import { Value, ValueChange } from "./value";

type SampleProps = { kind: string; table: string; total: number };
type GridProps = SampleProps & { columns: string[]; rows: ReactNode[][]; csv: CsvSource };

function Grid({ kind, table, total, columns, rows, csv }: GridProps) {
  if (rows.length === 0) return null;
  return (
    <div className="space-y-1.5">
      <h3 className="font-medium">
        {kind} rows{" "}
        <span className="font-normal text-muted text-xs">
          {rows.length < total && `${rows.length} of `}
          {plural(total, "row")}
        </span>
      </h3>
      <Card>
        <Table
          label={`${kind} rows of ${table}`}
          csv={csv}
          className="max-h-64"
          head={columns.map((column) => (
            <Th key={column} className="font-mono">
              {column}
            </Th>
          ))}
        >
          {rows.map((cells, at) => (
            <Tr key={at} className="font-mono text-xs *:py-1">
              {cells.map((cell, index) => (
                <Td key={columns[index]}>{cell}</Td>
              ))}
            </Tr>
          ))}
        </Table>
      </Card>
    </div>
  );
}

export function WholeRows({ sample, ...rest }: SampleProps & { sample: RowSample }) {
  const rows = sample.rows.map((row) => row.map((value, at) => <Value key={at} value={value} />));
  return (
    <Grid
      {...rest}
      columns={sample.columns}
      rows={rows}
      csv={{ header: sample.columns, rows: sample.rows }}
    />
  );
}

type ChangedRowsProps = Omit<SampleProps, "kind"> & { keyColumns: string[]; sample: ChangedRow[] };

export function ChangedRows({ keyColumns, sample, ...rest }: ChangedRowsProps) {
  const changed = [...new Set(sample.flatMap(({ changes }) => changes.map(({ column }) => column)))];
  const rows = sample.map(({ key, changes }) => [
    ...key.map((value, at) => <Value key={at} value={value} />),
    ...changed.map((name) => {
      const change = changes.find(({ column }) => column === name);
      if (change) return <ValueChange key={name} before={change.before} after={change.after} />;
      return (
        <span key={name} className="font-sans text-muted">
          same
        </span>
      );
    }),
  ]);
  const csv = {
    header: [...keyColumns, "column", "before", "after"],
    rows: sample.flatMap(({ key, changes }) =>
      changes.map(({ column, before, after }) => [...key, column, before, after]),
    ),
  };
  return <Grid {...rest} kind="Changed" columns={[...keyColumns, ...changed]} rows={rows} csv={csv} />;
}
