import { setTimeout as sleep } from "node:timers/promises";
import type { Fleet, FleetCommit } from "./fleet";
import type { OwnCluster } from "./own-cluster";
import type { Random } from "./random";

export type Stage = { fleet: Fleet; cluster: OwnCluster; random: Random };

/** Resolves once it is over. False if the moment that it waited for never came. */
type Mishap = (stage: Stage) => Promise<boolean>;

const AMBUSH_MS = 10_000;
/** Past the six seconds after which other replicas take over a silent one's jobs. */
const FREEZE_MS = 8000;

type Moment = (commit: FleetCommit) => boolean;
const ofPublishing: Moment = ({ what }) => /publishes|operations|results/.test(what);
const ofTarget: Moment = ({ what }) => what.includes("UPDATE receipts");
const ofWarehouse: Moment = ({ where }) => where === "warehouse";

/** Loses the message or the answer at one of the next `among` such moments, and then does `harm`. */
function at(moment: Moment, among: number, harm: (stage: Stage, commit: FleetCommit) => unknown): Mishap {
  return async (stage) => {
    let spared = stage.random.below(among);
    const lost = stage.fleet.loseCommit((commit) => moment(commit) && spared-- === 0);
    const commit = await Promise.race([lost, sleep(AMBUSH_MS, undefined, { ref: false })]);
    stage.fleet.onCommit = undefined;
    if (commit) await harm(stage, commit);
    return commit !== undefined;
  };
}

const restart = (mode: "fast" | "immediate"): Mishap =>
  at(ofPublishing, 8, async ({ cluster }) => {
    await cluster.stop(mode);
    await cluster.start();
  });

const freeze: Mishap = async ({ fleet }) => {
  // Its operation is marked as sent, and it sends it only on waking, when another has taken over.
  const pid = await new Promise<number | undefined>((resolve) => {
    setTimeout(() => resolve(undefined), AMBUSH_MS).unref();
    fleet.onCommit = ({ by, what, moment }) => {
      if (by && what === "UPDATE operations" && moment === "after") resolve(by.pid());
      return false;
    };
  });
  fleet.onCommit = undefined;
  if (pid === undefined) return false;
  process.kill(pid, "SIGSTOP");
  await sleep(FREEZE_MS);
  return process.kill(pid, "SIGCONT");
};

export const MISHAPS: Record<string, Mishap> = {
  "replica killed": at(ofPublishing, 12, (_, { by }) => by?.restart()),
  "replica frozen": freeze,
  "database restarted": restart("fast"),
  "database crashed": restart("immediate"),
  "database connections cut": at(ofPublishing, 12, (_, { by }) => by?.wire.cut()),
  "store applied a change and dropped the reply": at(
    (commit) => ofTarget(commit) && commit.moment === "after",
    1,
    ({ fleet }) => fleet.storeWire.cut(),
  ),
  "store lost a message in silence": at(ofWarehouse, 8, () => undefined),
  "store down": at(ofWarehouse, 8, async ({ fleet, random }) => {
    fleet.storeWire.cut({ down: true });
    await sleep(1000 + random.below(5000));
    fleet.storeWire.cut();
  }),
  "store hung": at(ofWarehouse, 8, async ({ fleet, random }) => {
    fleet.storeWire.hang();
    await sleep(1000 + random.below(5000));
    fleet.storeWire.cut();
  }),
};
