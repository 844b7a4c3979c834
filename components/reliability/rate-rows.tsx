"use client";

import { CheckLink } from "@/components/checks/check-link";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { formatNumber } from "@/components/ui/format";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge, StatusIcon } from "@/components/ui/status-badge";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type Scope, useCountedResults, useFirstAudits } from "@/lib/client/reliability";
import { PipelineLink, PublishLink } from "./links";

const OUTCOMES = {
  passed: <StatusBadge status="pass" />,
  blocked: <StatusBadge status="blocked" />,
  waived: (
    <Badge tone="warning">
      <StatusIcon status="warn" className="-ml-0.5 size-3" />
      Waived
    </Badge>
  ),
};

export const NONE = <EmptyState title="None in this window" />;

type RowsProps = { scope: Scope; passed?: boolean };

export function FirstAudits({ scope, passed }: RowsProps) {
  const query = useFirstAudits(scope, passed);
  const head = (
    <>
      <Th>Key</Th>
      <Th>Pipeline</Th>
      <Th>First audit</Th>
      <Th numeric secondary>
        When
      </Th>
    </>
  );
  return (
    <Card>
      <QueryState query={query} empty={NONE}>
        {(audits) => (
          <Table label="First audits" head={head}>
            {audits.map(({ publishId, key, pipeline, sample, outcome, at }) => (
              <Tr key={publishId}>
                <Td className="wrap-anywhere min-w-28">
                  <PublishLink id={publishId}>{key}</PublishLink>
                </Td>
                <Td>
                  <PipelineLink pipeline={pipeline} sample={sample} />
                </Td>
                <Td>{OUTCOMES[outcome]}</Td>
                <Td numeric secondary className="text-muted">
                  <RelativeTime time={at} />
                </Td>
              </Tr>
            ))}
          </Table>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}

export function Results({ scope, passed }: RowsProps) {
  const query = useCountedResults(scope, passed);
  const head = (
    <>
      <Th>Check</Th>
      <Th secondary>Pipeline</Th>
      <Th>Result</Th>
      <Th numeric secondary>
        Failing rows
      </Th>
      <Th numeric secondary>
        When
      </Th>
    </>
  );
  return (
    <Card>
      <QueryState query={query} empty={NONE}>
        {(results) => (
          <Table label="Results" head={head}>
            {results.map(
              ({ id, publishId, namespace, name, table, pipeline, sample, status, failedRows, at }) => (
                <Tr key={id}>
                  <Td className="wrap-anywhere">
                    <CheckLink check={{ pipeline, namespace, table, name }} />{" "}
                    <span className="text-muted">{table}</span>
                  </Td>
                  <Td secondary>
                    <PipelineLink pipeline={pipeline} sample={sample} />
                  </Td>
                  <Td>
                    <PublishLink id={publishId}>
                      <StatusBadge status={status} />
                    </PublishLink>
                  </Td>
                  <Td numeric secondary>
                    {failedRows !== null && formatNumber(failedRows)}
                  </Td>
                  <Td numeric secondary className="text-muted">
                    <RelativeTime time={at} />
                  </Td>
                </Tr>
              ),
            )}
          </Table>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}
