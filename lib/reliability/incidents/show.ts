import type { Incident } from "@/lib/generated/prisma/client";
import type { IncidentDetail, IncidentEvent } from "@/lib/model/reliability/incidents";
import { db } from "@/lib/platform/db/client";
import { datasetsOf } from "./datasets";
import { findIncident, viewOf } from "./list";

const MAX_REPEATS = 200;
const TOLD = [
  "block",
  "waive",
  "reject",
  "await_approval",
  "approve",
  "after_publish",
  "roll_back",
  "finish_rollback",
];

type Event = Pick<IncidentEvent, "event"> & Partial<Omit<IncidentEvent, "at">> & { at: Date };

const until = ({ endedAt }: Incident): string => endedAt?.toISOString() ?? "infinity";

/** Newest first. It begins with the story of the publish that opened the incident. */
function publishEvents(incident: Incident): Promise<Event[]> {
  const { pipelineName, openedAt, openedByPublishId } = incident;
  return db().$queryRaw`
    SELECT action.at, substr(action.action, 9) AS event, actor_name AS actor, details->>'note' AS text,
           json_build_object('id', p.id, 'key', p.key) AS publish
    FROM publishes p JOIN actions action ON subject_type = 'publish' AND subject_id = p.id
    WHERE p.pipeline = ${pipelineName} AND NOT p.dry_run AND (p.state_at >= ${openedAt} OR p.id = ${openedByPublishId})
      AND substr(action.action, 9) = ANY(${TOLD}::text[])
      AND (action.at >= ${openedAt} OR p.id = ${openedByPublishId})
      AND action.at <= ${until(incident)}::text::timestamptz
    ORDER BY action.at DESC, action.id DESC LIMIT ${MAX_REPEATS + 1}`;
}

/** Newest first: each failure, and each pass that follows one and can end it. */
function checkEvents(incident: Incident): Promise<Event[]> {
  return db().$queryRaw`
    WITH seen AS (
      SELECT * FROM observations
      WHERE subject = ${incident.subject} AND at BETWEEN ${incident.openedAt} AND ${until(incident)}::text::timestamptz),
    failed AS (SELECT DISTINCT check_name, reporters[1] AS reporter FROM seen WHERE NOT passed)
    SELECT at, CASE WHEN passed THEN 'pass' ELSE 'fail' END AS event, check_name AS text
    FROM (
      SELECT *, lag(passed) OVER (PARTITION BY check_name ORDER BY at) AS passed_before
      FROM (
        SELECT at, check_name, bool_and(passed) AS passed FROM seen
        WHERE NOT passed OR reporters = '{}' OR EXISTS (
          SELECT FROM failed WHERE check_name = seen.check_name AND (reporter IS NULL OR reporter = ANY(seen.reporters)))
        GROUP BY 1, 2) outcome) outcome
    WHERE NOT passed OR NOT passed_before
    ORDER BY at DESC, check_name DESC LIMIT ${MAX_REPEATS + 1}`;
}

async function failuresOf(incident: Incident): Promise<IncidentDetail["failures"]> {
  const { kind, pipelineName, dataset, checks, openedAt, openedByPublishId } = incident;
  if (kind === "observed") return checks.map((name) => ({ table: dataset, name }));
  return db().$queryRaw`
    SELECT DISTINCT r.table_name AS table, r.name
    FROM audits a JOIN results r ON r.audit_id = a.id JOIN publishes p ON p.id = a.publish_id
    WHERE a.pipeline = ${pipelineName} AND NOT p.dry_run
      AND (a.publish_id = ${openedByPublishId} OR a.finished_at BETWEEN ${openedAt} AND ${until(incident)}::text::timestamptz)
      AND r.name = ANY(${checks}::text[]) AND r.status NOT IN ('pass', 'warn')
    ORDER BY 1, 2`;
}

export async function getIncident(id: string): Promise<IncidentDetail> {
  const incident = await findIncident(db(), id);
  const { kind, openedAt, endedAt, closed } = incident;
  const [view, entries, repeats, failures, datasets, mending] = await Promise.all([
    viewOf(incident),
    db().incidentEntry.findMany({ where: { incidentId: incident.id }, orderBy: { id: "asc" } }),
    kind === "observed" ? checkEvents(incident) : publishEvents(incident),
    failuresOf(incident),
    datasetsOf(incident),
    db().publish.findUnique({
      where: { id: incident.endedByPublishId ?? "" },
      select: { id: true, key: true },
    }),
  ]);
  const events: Event[] = [
    ...repeats.slice(0, MAX_REPEATS).reverse(),
    { at: openedAt, event: "open" },
    ...entries.map(({ at, kind, actorName, text }) => ({ at, event: kind, actor: actorName, text })),
    ...(endedAt && !closed ? [{ at: endedAt, event: "end", publish: mending }] : []),
  ];
  const timeline = events
    .sort((a, b) => +a.at - +b.at)
    .map((event) => ({ actor: null, text: null, publish: null, ...event, at: event.at.toISOString() }));
  return { ...view, timeline, truncated: repeats.length > MAX_REPEATS, failures, datasets };
}
