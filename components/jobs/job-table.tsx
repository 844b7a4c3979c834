"use client";

import { CircleDashed } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { NodeLink } from "@/components/lineage/node-link";
import { Tags } from "@/components/lineage/node-page";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { type JobFilter, type JobSummary, useJobs } from "@/lib/client/lineage-details";
import { RunLink } from "./run-table";

export function IncompleteBadge() {
  return (
    <Badge tone="warning" title="Incompletely instrumented: it reports runs but no datasets">
      <CircleDashed aria-hidden className="-ml-0.5 size-3" />
      No datasets
    </Badge>
  );
}

function JobRow({ job, indent }: { job: JobSummary; indent: boolean }) {
  return (
    <Tr>
      <Td>
        <div className={`flex flex-wrap items-center gap-x-2 gap-y-1 ${indent ? "pl-5.5" : ""}`}>
          <NodeLink node={job} />
          {job.incomplete && <IncompleteBadge />}
          <Tags node={job} />
        </div>
      </Td>
      <Td secondary className="wrap-anywhere text-muted">
        {job.namespace}
      </Td>
      <Td>
        {job.run ? <RunLink run={{ ...job.run, job }} /> : <span className="text-muted">None reported</span>}
      </Td>
    </Tr>
  );
}

/** Tasks stand under their DAG, which gets a bare row where the filter has left its own out. */
export function JobTable({ filter, empty }: { filter: JobFilter; empty?: ReactNode }) {
  const query = useJobs(filter);
  return (
    <Card>
      <QueryState query={query} empty={empty}>
        {(jobs) => (
          <Table
            label="Jobs"
            head={
              <>
                <Th>Job</Th>
                <Th secondary>Namespace</Th>
                <Th>Last run</Th>
              </>
            }
          >
            {jobs.map((job, index) => {
              const dag = filter.parent ? null : job.parent;
              const above = jobs[index - 1];
              return (
                <Fragment key={job.id}>
                  {dag && dag.id !== (above?.parent ?? above)?.id && (
                    <Tr>
                      <Td colSpan={3}>
                        <NodeLink node={dag} />
                      </Td>
                    </Tr>
                  )}
                  <JobRow job={job} indent={dag !== null} />
                </Fragment>
              );
            })}
          </Table>
        )}
      </QueryState>
      <LoadMore query={query} />
    </Card>
  );
}
