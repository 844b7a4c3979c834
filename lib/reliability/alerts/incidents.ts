import type { Incident } from "@/lib/generated/prisma/client";
import { describeDuration } from "@/lib/model/common/duration";
import { listNames } from "@/lib/model/common/text";
import type { Tx } from "@/lib/platform/db/client";
import { raiseAlert } from "./raise";

/** Results carry their own time, and an import of older ones is history rather than news. */
const NEWS_MS = 24 * 3_600_000;

export const incidentPath = ({ id }: Incident): string => `/incidents/${id}`;

const subjectOf = ({ pipelineName, dataset }: Incident): string =>
  [pipelineName, dataset].filter(Boolean).join(" / ");

const about = (incident: Incident) => ({
  cause: [incident.id],
  pipeline: incident.pipelineName,
  incidentId: incident.id,
  path: incidentPath(incident),
});

/** `production` says what ended it. */
export async function alertRecovery(tx: Tx, incident: Incident, production: string): Promise<void> {
  const { openedAt, endedAt, endedByPublishId } = incident;
  if (!endedAt) return;
  await raiseAlert(tx, {
    kind: "recovered",
    title: `Recovered: ${subjectOf(incident)}`,
    detail: `The incident lasted ${describeDuration(endedAt.getTime() - openedAt.getTime())}.`,
    productionAffected: false,
    production,
    publishId: endedByPublishId ?? undefined,
    ...about(incident),
  });
}

async function alertChange(tx: Tx, incident: Incident, wasOpen: boolean): Promise<void> {
  const recently = new Date(Date.now() - NEWS_MS);
  if (incident.endedAt) {
    if (wasOpen && incident.endedAt > recently)
      await alertRecovery(tx, incident, "Production passes the checks that had failed.");
    return;
  }
  const failure = { subject: incident.subject, passed: false, at: { gt: recently } };
  if (!(await tx.observation.findFirst({ where: failure }))) return;
  await raiseAlert(tx, {
    kind: "incident",
    title: `Checks failing: ${subjectOf(incident)}`,
    detail: `${listNames(incident.checks)} did not pass.`,
    productionAffected: true,
    production:
      "Production is affected: these checks ran outside any publish, so no gate held the data back.",
    ...about(incident),
  });
}

/** Call this whenever results have changed a dataset's incidents from `before` to `after`. */
export async function alertObserved(tx: Tx, after: Incident[], before: Incident[]): Promise<void> {
  const open = before.find(({ endedAt }) => !endedAt);
  for (const incident of after) await alertChange(tx, incident, incident.id === open?.id);
}

/** `detail` says what was seen. */
export function alertBypass(tx: Tx, incident: Incident, detail: string): Promise<void> {
  return raiseAlert(tx, {
    kind: "bypassed",
    title: `Gate bypassed: ${subjectOf(incident)}`,
    detail,
    productionAffected: true,
    production: "Production is affected: it holds a change that no audit has seen.",
    ...about(incident),
  });
}
