import assert from "node:assert/strict";
import { eventSeries, runsIn, type Variety } from "./support/events";
import { type Benchmark, type Figure, inTurns, median } from "./support/figures";
import { Sender } from "./support/load";
import { spawnRelease } from "./support/release";
import { count, scaled } from "./support/scale";
import { derived, numberIn, projected, type Server, withServers } from "./support/servers";

const ROUNDS = 3;

type Run = Variety & { label: string; connections: number; events: number; least?: number };

const USUAL: Run = { label: "64 connections", connections: 64, events: 20_000, least: 0.6 };
const OTHERS: Run[] = [
  { label: "with column lineage", withColumns: true, connections: 64, events: 12_000 },
  { label: "every facet new", everChanging: true, connections: 64, events: 4000, least: 0.33 },
  { label: "one client", connections: 1, events: 2000 },
];

async function measure(run: Run, tidegate: Server, floor: Server, release?: Server): Promise<Figure[]> {
  const series = eventSeries(run);
  const [ours, bare] = [new Sender(tidegate.url, series), new Sender(floor.url, series)];
  const earlier = release && new Sender(release.url, series);
  const rate = (sender: Sender, server?: Server): Promise<number> =>
    sender.rate(scaled(run.events), run.connections, server && (() => projected(server)));
  const rates = await inTurns(ROUNDS, {
    ours: () => rate(ours, tidegate).finally(() => derived(tidegate)),
    bare: () => rate(bare),
    earlier: async () => (earlier ? rate(earlier, release) : 0),
  });

  assert.equal(await numberIn(tidegate, "SELECT count(*) FROM lineage_runs"), runsIn(ours.sent));
  assert.equal(await numberIn(floor, "SELECT count(*) FROM events"), bare.sent);
  const against = (rival: string, theirs: number[], least?: number): Figure => ({
    work: `events a second, ${(series(0).length / 1000).toFixed(1)} KB, ${run.label}: against ${rival}`,
    measured: `${count(median(rates.ours))}, ${count(median(theirs))}`,
    value: median(rates.ours) / median(theirs),
    target: least === undefined ? undefined : { least },
  });
  return [
    against("the floor", rates.bare, run.least),
    ...(release ? [against("the release", rates.earlier, 0.9)] : []),
  ];
}

/** From the first byte sent until the last event can be queried. */
export const ingest: Benchmark = async () => {
  const release = await spawnRelease();
  const figures = await withServers("floor", (...servers) => measure(USUAL, ...servers, release)).finally(
    release.stop,
  );
  for (const run of OTHERS)
    figures.push(...(await withServers("floor", (...servers) => measure(run, ...servers))));
  return figures;
};
