import { type Redaction, Sensitivity } from "@/lib/pipelines/sensitivity";
import type { Sql } from "@/lib/platform/db/sql";
import { parseLoggedJson } from "../events/json";
import { rewriteEvent } from "../events/rewrite";
import { datasetNamesOf, hideSensitive, mayHoldValues } from "../events/sensitive";

/** An event's text, the id of its job, and the datasets of its run that the graph may not know yet. */
export type EventText = { text: string; nodeId: string; runDatasets?: string[] };

/** Those of these jobs that are known to touch a sensitive table. A run's last event often names no dataset. */
export async function jobsWithSensitiveData(
  sql: Sql,
  sensitivity: Sensitivity,
  jobIds: string[],
): Promise<Set<string>> {
  const uses = await sql.$queryRawUnsafe<{ job: string; name: string }[]>(
    `SELECT DISTINCT job_id::text AS job, name FROM lineage_edges JOIN lineage_nodes ON id = dataset_id
     WHERE job_id = ANY($1::text[]::uuid[])`,
    jobIds,
  );
  return new Set(uses.filter(({ name }) => sensitivity.named(name).length > 0).map(({ job }) => job));
}

/** These events less the values of sensitive columns. One that holds none is given back as it is. */
export async function withoutSensitive<Event extends EventText>(
  sql: Sql,
  events: readonly Event[],
): Promise<Event[]> {
  const suspects = new Set(events.filter(({ text }) => mayHoldValues(text)));
  const sensitivity = suspects.size > 0 && (await Sensitivity.read(sql));
  if (!sensitivity || sensitivity.marks.length === 0) return [...events];

  const jobIds = [...suspects].map(({ nodeId }) => nodeId);
  const jobs = await jobsWithSensitiveData(sql, sensitivity, jobIds);
  const masked = new Map<Event, Event>();
  for (const event of suspects) {
    const redactions = new Map<string, Redaction>();
    for (const name of [...datasetNamesOf(parseLoggedJson(event.text)), ...(event.runDatasets ?? [])]) {
      const marks = sensitivity.named(name);
      if (marks.length > 0) redactions.set(name, await sensitivity.redactionOf(marks));
    }
    if (redactions.size === 0 && !jobs.has(event.nodeId)) continue;
    const text = rewriteEvent(event.text, (value) => hideSensitive(value, redactions));
    if (text !== event.text) masked.set(event, { ...event, text });
  }
  return events.map((event) => masked.get(event) ?? event);
}
