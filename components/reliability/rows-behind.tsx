"use client";

import type { ReactNode } from "react";
import { IncidentList } from "@/components/incidents/incident-list";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/field";
import { formatNumber } from "@/components/ui/format";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge, StatusIcon } from "@/components/ui/status-badge";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { Tabs } from "@/components/ui/tabs";
import { useUrlState } from "@/components/ui/url-state";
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

const NONE = <EmptyState title="None in this window" />;

type RowsProps = { scope: Scope; passed?: boolean };

function FirstAudits({ scope, passed }: RowsProps) {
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

function Results({ scope, passed }: RowsProps) {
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
            {results.map(({ id, publishId, name, table, pipeline, sample, status, failedRows, at }) => (
              <Tr key={id}>
                <Td className="wrap-anywhere">
                  <PublishLink id={publishId}>{name}</PublishLink> <span className="text-muted">{table}</span>
                </Td>
                <Td secondary>
                  <PipelineLink pipeline={pipeline} sample={sample} />
                </Td>
                <Td>
                  <StatusBadge status={status} />
                </Td>
                <Td numeric secondary>
                  {failedRows !== null && formatNumber(failedRows)}
                </Td>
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

/** What each figure was computed from. */
export function RowsBehind({ scope }: { scope: Scope }) {
  const [only, setOnly] = useUrlState("only");
  const passed = only === "failures" ? false : undefined;
  const withFilter = (rows: ReactNode) => (
    <>
      <Checkbox
        label="Only those that did not pass"
        className="mb-3 w-fit"
        checked={passed === false}
        onChange={({ target }) => setOnly(target.checked ? "failures" : null)}
      />
      {rows}
    </>
  );
  return (
    <div id="rows" className="scroll-mt-16">
      <Tabs
        label="The rows behind the figures"
        param="rows"
        tabs={[
          {
            id: "incidents",
            label: "Ended incidents",
            content: <IncidentList filter={{ ...scope, state: "ended" }} empty={NONE} />,
          },
          {
            id: "keys",
            label: "First audits",
            content: withFilter(<FirstAudits scope={scope} passed={passed} />),
          },
          { id: "results", label: "Results", content: withFilter(<Results scope={scope} passed={passed} />) },
        ]}
      />
    </div>
  );
}
