import type { Alert, Incident, PublishState } from "@/lib/generated/prisma/client";
import { groupBy } from "@/lib/model/common/group-by";
import { AlertContent } from "@/lib/model/reliability/alerts";
import { db } from "@/lib/platform/db/client";

type Logged = Omit<Alert, "content"> & { content: AlertContent };

const ABOUT_AN_INCIDENT = ["blocked", "rolled_back", "incident", "bypassed", "recovered"];
const LIVE: PublishState[] = ["published", "rolling_back"];

/** The states of its publish in which an alert is still true. */
function trueWhile({ kind, productionAffected }: AlertContent): PublishState[] | undefined {
  if (kind === "approval_needed" || kind === "waiting_too_long") return ["pending", "auditing"];
  if (kind === "blocked") return ["blocked", "auditing"];
  if (kind === "incident") return LIVE;
  if (kind !== "stuck") return undefined;
  if (productionAffected === null) return ["unknown"];
  return productionAffected ? LIVE : ["stale", "failed"];
}

const troubleOf = ({ kind, subject }: Incident): string => `${kind} ${subject}`;
const lateness = (pipeline: string | null): string => `late ${pipeline}`;

/** How things stand now with what these alerts tell of. A trouble is a subject's incidents, or a pipeline's lateness. */
async function lookUp(alerts: readonly AlertContent[]) {
  const ids = (key: "publishId" | "incidentId") => [...new Set(alerts.flatMap((alert) => alert[key] ?? []))];
  const [publishes, incidents, spells] = await Promise.all([
    db().publish.findMany({ where: { id: { in: ids("publishId") } }, select: { id: true, state: true } }),
    db().incident.findMany({
      where: {
        OR: [
          { endedAt: null },
          { id: { in: ids("incidentId") } },
          { formerIds: { hasSome: ids("incidentId") } },
        ],
      },
    }),
    db().lateSpell.findMany(),
  ]);
  const states = new Map(publishes.map(({ id, state }) => [id, state]));
  const byId = new Map(
    incidents.flatMap((one) => [one.id, ...one.formerIds].map((id) => [id, one] as const)),
  );
  return {
    lasting: new Set([
      ...incidents.filter(({ endedAt }) => !endedAt).map(troubleOf),
      ...spells.map(({ pipeline }) => lateness(pipeline)),
    ]),
    troubleIn({ kind, incidentId, pipeline }: AlertContent): string | undefined {
      if (!incidentId) return kind === "late" || kind === "recovered" ? lateness(pipeline) : undefined;
      const incident = byId.get(incidentId);
      return ABOUT_AN_INCIDENT.includes(kind) ? (incident ? troubleOf(incident) : incidentId) : undefined;
    },
    hasMovedOn(alert: AlertContent): boolean {
      const state = states.get(alert.publishId ?? "");
      return !!alert.publishId && trueWhile(alert)?.some((one) => one === state) === false;
    },
  };
}

const isRecovery = ({ content }: Logged): boolean => content.kind === "recovered";

/** A message that has been tried leaves before any that has not. */
const leavesAfter = (later: Logged, alert: Logged): boolean =>
  later.state === "queued" && (alert.messageId !== null || later.messageId === null);

/**
 * Takes out of a destination's queue the alerts that are no longer true, and gives their ids. A failure stays if its
 * recovery is queued behind it, and so does a recovery before a new failure: the reader then gets the whole story.
 */
export async function dropOvertaken(destinationName: string): Promise<Set<bigint>> {
  const oldest = await db().alert.findFirst({
    where: { destinationName, state: "queued" },
    orderBy: { id: "asc" },
  });
  if (!oldest) return new Set();
  const rows = await db().alert.findMany({
    where: { destinationName, id: { gte: oldest.id } },
    orderBy: { id: "asc" },
  });
  const log = rows.map((row): Logged => ({ ...row, content: AlertContent.parse(row.content) }));
  const { lasting, troubleIn, hasMovedOn } = await lookUp(log.map(({ content }) => content));
  const stories = groupBy(log, ({ content }) => troubleIn(content));

  function isOvertaken(alert: Logged): boolean {
    if (hasMovedOn(alert.content)) return true;
    const trouble = troubleIn(alert.content);
    if (!trouble) return false;
    const turn = stories
      .get(trouble)
      ?.find((one) => one.id > alert.id && isRecovery(one) !== isRecovery(alert));
    return turn ? !leavesAfter(turn, alert) : lasting.has(trouble) === isRecovery(alert);
  }

  const ids = log.filter((alert) => alert.state === "queued" && isOvertaken(alert)).map(({ id }) => id);
  await db().alert.updateMany({
    where: { id: { in: ids } },
    data: { state: "overtaken", outcome: "Not sent, since it is no longer true." },
  });
  return new Set(ids);
}
