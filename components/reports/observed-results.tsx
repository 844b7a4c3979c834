"use client";

import { CheckLink } from "@/components/checks/check-link";
import { Card, Section } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/field";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { StatusBadge } from "@/components/ui/status-badge";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { useUrlState } from "@/components/ui/url-state";
import { pipelineHref } from "@/lib/client/pipelines";
import { useObservedResults } from "@/lib/client/reports";
import { toolName } from "./tools";
import { UploadReport } from "./upload-report";

export function ObservedResults({ pipeline }: { pipeline: string }) {
  const path = pipelineHref(pipeline);
  const [passed, setPassed] = useUrlState("passed");
  const isFiltered = passed === "false";
  const query = useObservedResults(path, isFiltered ? false : undefined);
  const effect = "They count towards pass rates, and a failure opens an incident. They gate no publish.";
  const empty = isFiltered ? (
    <EmptyState title="No result has failed" />
  ) : (
    <EmptyState title="No results yet" command={`tidegate report FILE --pipeline ${pipeline}`}>
      Send a tool's result file to get pass rates and incidents.
    </EmptyState>
  );
  const head = (
    <>
      <Th>Check</Th>
      <Th>Result</Th>
      <Th numeric secondary>
        Failing rows
      </Th>
      <Th secondary>Tool</Th>
      <Th secondary>Ran</Th>
    </>
  );
  return (
    <Section
      title="Reported outside a publish"
      actions={
        <>
          <Checkbox
            label="Hide passes"
            checked={isFiltered}
            onChange={(event) => setPassed(event.target.checked ? "false" : null)}
          />
          <UploadReport path={path} effect={effect} />
        </>
      }
    >
      <Card>
        <QueryState query={query} empty={empty}>
          {(results) => (
            <Table label="Reported results" head={head}>
              {results.map((result) => (
                <Tr key={result.id}>
                  <Td className="wrap-anywhere">
                    <CheckLink check={{ ...result, pipeline }} />
                    <div className="text-muted text-xs">
                      {[result.table, result.message].filter(Boolean).join(" · ")}
                    </div>
                  </Td>
                  <Td>
                    <StatusBadge status={result.status} />
                  </Td>
                  <Td numeric secondary>
                    {result.failedRows?.toLocaleString("en-US")}
                  </Td>
                  <Td secondary>{toolName(result.format)}</Td>
                  <Td secondary>
                    <RelativeTime time={result.at} />
                  </Td>
                </Tr>
              ))}
            </Table>
          )}
        </QueryState>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}
