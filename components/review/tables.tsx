import { Badge } from "@/components/ui/badge";
import { Card, CardSection } from "@/components/ui/card";
import { CopyCommand } from "@/components/ui/copy-command";
import { Disclosure } from "@/components/ui/disclosure";
import { plural } from "@/components/ui/format";
import { TextLink } from "@/components/ui/link";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Tr } from "@/components/ui/table";
import { datasetHref } from "@/lib/client/lineage";
import {
  type PublishRef,
  type PublishTableView,
  type PublishView,
  publishHref,
} from "@/lib/client/publishes";
import { RowChange } from "./row-change";
import { type ColumnChange, diffColumns, summarizeColumns } from "./schema-diff";

const CHANGES = {
  added: <Badge tone="success">Added</Badge>,
  dropped: <Badge tone="danger">Dropped</Badge>,
  renamed: <Badge tone="danger">Renamed</Badge>,
  nullable: <Badge tone="warning">Gained nulls</Badge>,
  retyped: <Badge tone="warning">Retyped</Badge>,
};

export function PublishLink({ publish }: { publish: PublishRef }) {
  return (
    <>
      <TextLink href={publishHref(publish.id)}>{publish.key}</TextLink>
      {publish.publishedAt && (
        <>
          , published <RelativeTime time={publish.publishedAt} />
        </>
      )}
    </>
  );
}

function Schema({ table, columns }: { table: string; columns: ColumnChange[] }) {
  return (
    <Card>
      <Table label={`Schema of ${table}`} csv={columns} className="max-h-96">
        {columns.map(({ name, before, after, change }) => (
          <Tr key={name} className="whitespace-nowrap font-mono text-xs *:py-1.5">
            <Td head="Column">{name}</Td>
            <Td head="Before" className="text-muted">
              {before ?? "–"}
            </Td>
            <Td head="After" className={change ? "" : "text-muted"}>
              {after ?? "–"}
            </Td>
            <Td head={<span className="sr-only">Change</span>} className="w-24 text-right">
              {change && CHANGES[change]}
            </Td>
          </Tr>
        ))}
      </Table>
    </Card>
  );
}

function TableChanges({ table, publishId }: { table: PublishTableView; publishId: string }) {
  const columns = diffColumns(table);
  const schemaChange = summarizeColumns(columns);
  const summary = (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <span className="wrap-anywhere font-medium">{table.name}</span>
      {schemaChange ? (
        <Badge tone="warning">{schemaChange}</Badge>
      ) : (
        columns.length > 0 && (
          <span className="text-muted text-xs">
            {plural(columns.length, "column")}, {table.columnsBefore ? "schema unchanged" : "first publish"}
          </span>
        )
      )}
      <span className="sm:ml-auto">
        <RowChange table={table} />
      </span>
    </div>
  );
  return (
    <Disclosure summary={summary} open={schemaChange !== null}>
      <div className="space-y-3 px-4 pt-1 pb-4 sm:pl-10">
        {columns.length > 0 && <Schema table={table.name} columns={columns} />}
        {table.sealedName && (
          <div className="space-y-1">
            <p className="text-muted text-xs">Query this exact version as</p>
            <CopyCommand command={table.sealedName} label={`Copy the sealed name of ${table.name}`} />
          </div>
        )}
        <p className="text-muted">
          {table.live?.id === publishId && "Consumers read this version now. "}
          {table.live && table.live.id !== publishId && (
            <>
              Consumers read <PublishLink publish={table.live} />.{" "}
            </>
          )}
          <TextLink href={datasetHref(table.dataset)}>Show in lineage</TextLink>
        </p>
      </div>
    </Disclosure>
  );
}

export function Tables({ publish }: { publish: PublishView }) {
  return (
    <CardSection divided title="Tables" count={publish.tables.length}>
      {publish.tables.map((table) => (
        <TableChanges key={table.name} table={table} publishId={publish.id} />
      ))}
    </CardSection>
  );
}
