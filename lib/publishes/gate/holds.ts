import { VOLUME } from "@/lib/audits/checks/volume";
import type { Publish } from "@/lib/generated/prisma/client";
import { isAnySetAside } from "@/lib/lineage/log/topics";
import type { UpstreamFault } from "@/lib/model/publishes/publish";
import { findPipeline } from "@/lib/pipelines/pipelines";
import type { Policy } from "@/lib/pipelines/policy";
import type { Tx } from "@/lib/platform/db/client";
import { reviewOf } from "../record/dbt-builds";
import { branchesOf, unpassedResults } from "../record/records";
import { futureWatermarks } from "../watermarks/propose";
import { firstLost } from "./dbt/audit";
import { type Upstream, upstreamOf } from "./upstream";

/** A reason why a publish needs a person, whatever the policy. `isNew` until the publish has it on record. */
export type Hold = { text: string; isNew: boolean; fault?: UpstreamFault };

export const UPSTREAM = "Held by a fault upstream.";
export const FINDING = "Held by a finding.";
const CUT_OFF =
  "Its inputs lead to more datasets than the gate follows, so they were not all checked for faults.";
const SET_ASIDE =
  "A lineage event that may be about this branch was set aside unread. The ingest inspector says why.";

/** The tables that would lose over half of their rows. */
async function lossesOf(tx: Tx, publish: Publish): Promise<(string | null)[]> {
  return (await unpassedResults(tx, publish))
    .filter(
      ({ auditId, type, status }) => auditId === publish.auditId && type === VOLUME && status === "warn",
    )
    .map(({ message }) => message);
}

/** Every hold: those on record, which stay though their cause has passed, and then the new ones. */
export async function holdsOf(
  tx: Tx,
  publish: Publish,
  policy: Pick<Policy, "hold">,
  known?: Upstream,
): Promise<Hold[]> {
  const oneLine = (text: string): string => text.replaceAll("\n", " ");
  const upstream = known ?? (await upstreamOf(tx, publish));
  const faults = new Map(upstream.faults.map((fault) => [oneLine(`${UPSTREAM} ${fault.message}`), fault]));
  const present = [
    (await findPipeline(tx, publish.pipelineName)).hold,
    ...faults.keys(),
    upstream.truncated && CUT_OFF,
    (await isAnySetAside(tx, Object.values(branchesOf(publish)))) && SET_ASIDE,
    policy.hold,
    ...firstLost((await reviewOf(tx, publish))?.lost ?? []),
    ...(await lossesOf(tx, publish)),
    ...futureWatermarks(publish),
  ].flatMap((text) => (text ? oneLine(text) : []));

  const recorded = publish.hold?.split("\n") ?? [];
  const texts = new Set([...recorded, ...present.filter((text) => !publish.hold?.includes(text))]);
  return [...texts].map((text) => ({ text, isNew: !recorded.includes(text), fault: faults.get(text) }));
}

/** A publish keeps its holds as `hold`, one to a line. */
export const joinHolds = (...texts: (string | null | undefined)[]): string | null =>
  [...new Set(texts.flatMap((text) => text?.split("\n") ?? []))].join("\n") || null;
