import assert from "node:assert/strict";
import { eventSeries, runsIn } from "./support/events";
import { type Benchmark, type Figure, mapFewAtOnce, median, timed } from "./support/figures";
import { Sender } from "./support/load";
import { count, scaled } from "./support/scale";
import { numberIn, projected, type Servers, withServers } from "./support/servers";

const ROUNDS = 3;

type Run = {
  label: string;
  withColumns?: boolean;
  everChanging?: boolean;
  connections: number;
  events: number;
  peerEvents: number;
};

// Marquez gets fewer events a round, so that each side runs for some seconds.
const RUNS: Run[] = [
  { label: "64 connections", connections: 64, events: 20_000, peerEvents: 2000 },
  { label: "with column lineage", withColumns: true, connections: 64, events: 12_000, peerEvents: 1000 },
  { label: "every facet new", everChanging: true, connections: 64, events: 4000, peerEvents: 500 },
  { label: "one client", connections: 1, events: 4000, peerEvents: 500 },
];

async function measure(servers: Servers, run: Run, hasTargets: boolean): Promise<Figure[]> {
  const series = eventSeries(run);
  const senders = {
    tidegate: new Sender(servers.tidegate.url, series),
    marquez: new Sender(servers.marquez.url, series),
    floor: new Sender(servers.floor.url, series),
  };
  const rate = async (sender: Sender, events: number, queryable?: () => Promise<void>): Promise<number> =>
    (events * 1000) / (await timed(() => sender.send(events, run.connections).then(queryable)));
  const rates = await mapFewAtOnce(ROUNDS, {
    tidegate: () => rate(senders.tidegate, scaled(run.events), () => projected(servers.tidegate)),
    floor: () => rate(senders.floor, scaled(run.events)),
    marquez: () => rate(senders.marquez, scaled(run.peerEvents)),
  });

  assert.equal(
    await numberIn(servers.tidegate, "SELECT count(*) FROM lineage_runs"),
    runsIn(senders.tidegate.sent),
  );
  assert.equal(await numberIn(servers.marquez, "SELECT count(*) FROM runs"), runsIn(senders.marquez.sent));
  assert.equal(await numberIn(servers.floor, "SELECT count(*) FROM events"), senders.floor.sent);

  const ours = median(rates.tidegate);
  const work = `events a second, ${(series(0).length / 1000).toFixed(1)} KB, ${run.label}`;
  const against = (name: string, theirs: number[], least: number): Figure => ({
    work: `${work}: against ${name}`,
    measured: `${count(ours)}, ${count(median(theirs))}`,
    value: ours / median(theirs),
    target: hasTargets ? { least } : undefined,
  });
  return [against("Marquez", rates.marquez, 20), against("the floor", rates.floor, 0.333)];
}

/** From the first byte sent until the last event can be queried. */
export const ingest: Benchmark = async () => {
  const figures: Figure[] = [];
  for (const run of RUNS)
    figures.push(...(await withServers((servers) => measure(servers, run, run === RUNS[0]))));
  return figures;
};
