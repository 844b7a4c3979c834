import assert from "node:assert/strict";
import { eventSeries, runsIn } from "./support/events";
import { type Benchmark, type Figure, inTurns, median } from "./support/figures";
import { Sender } from "./support/load";
import { count, scaled } from "./support/scale";
import { derived, numberIn, projected, type Server, withServers } from "./support/servers";

const ROUNDS = 3;
/** Marquez gets faster for about this many events, as its code is compiled. */
const WARM_UP = 5000;

// Marquez gets fewer events a round, so that each side runs for some seconds.
const RUNS = [
  { label: "64 connections", connections: 64, ourEvents: 20_000, theirEvents: 600 },
  { label: "one client", connections: 1, ourEvents: 3000, theirEvents: 300 },
];

async function measure(tidegate: Server, marquez: Server): Promise<Figure[]> {
  const series = eventSeries();
  const [ours, theirs] = [new Sender(tidegate.url, series), new Sender(marquez.url, series)];
  for (const sender of [ours, theirs]) await sender.send(scaled(WARM_UP), 64);

  const figures: Figure[] = [];
  for (const { label, connections, ourEvents, theirEvents } of RUNS) {
    const rates = await inTurns(ROUNDS, {
      ours: () =>
        ours.rate(scaled(ourEvents), connections, () => projected(tidegate)).finally(() => derived(tidegate)),
      theirs: () => theirs.rate(scaled(theirEvents), connections),
    });
    figures.push({
      work: `events a second, ${label}: against Marquez`,
      measured: `${count(median(rates.ours))}, ${count(median(rates.theirs))}`,
      value: median(rates.ours) / median(rates.theirs),
      target: { least: 20 },
    });
  }
  assert.equal(await numberIn(tidegate, "SELECT count(*) FROM lineage_runs"), runsIn(ours.sent));
  assert.equal(await numberIn(marquez, "SELECT count(*) FROM runs"), runsIn(theirs.sent));
  return figures;
}

export const ingestMarquez: Benchmark = () => withServers("marquez", measure);
