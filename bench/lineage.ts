import assert from "node:assert/strict";
import { testApi } from "@/lib/testing/api";
import { sql } from "@/lib/testing/postgres";
import { DOMAINS, eventSeries, JOBS, JOBS_PER_DOMAIN, NAMESPACE, rootOf } from "./support/events";
import { type Benchmark, type Figure, inTurns, median, ms, timed } from "./support/figures";
import { Sender } from "./support/load";
import { count, scaled } from "./support/scale";
import { derived, numberIn, projected, type Server, withServers } from "./support/servers";

const [WARM_UPS, ROUNDS] = [20, 29];
const DEPTH = "10";

type Node = { type: string; name: string };

async function tidegateJobs({ url }: Server, name: string): Promise<string[]> {
  const query = new URLSearchParams({ type: "dataset", namespace: NAMESPACE, name, depth: DEPTH });
  const { nodes } = await testApi(url).get<{ nodes: Node[] }>(`/graph?${query}`);
  return nodes.flatMap(({ type, name }) => (type === "job" ? name : []));
}

async function marquezJobs({ url }: Server, name: string): Promise<string[]> {
  const query = new URLSearchParams({ nodeId: `dataset:${NAMESPACE}:${name}`, depth: DEPTH });
  const { graph } = await testApi(url).get<{ graph: { type: string; data: Node }[] }>(`/lineage?${query}`);
  return graph.flatMap(({ type, data }) => (type === "JOB" ? data.name : []));
}

async function measure(tidegate: Server, marquez: Server): Promise<Figure[]> {
  const events = Math.max(scaled(100_000), 2 * JOBS);
  const series = eventSeries();
  const megabytes: number[] = [];
  for (const server of [tidegate, marquez]) {
    await new Sender(server.url, series).send(events, 64);
    if (server === tidegate) await projected(server).then(() => derived(server));
    await sql(server.databaseUrl, "VACUUM ANALYZE");
    megabytes.push((await numberIn(server, "SELECT pg_database_size(current_database())")) / 1e6);
  }

  const found = (await tidegateJobs(tidegate, rootOf(0))).sort();
  assert.equal(found.length, JOBS_PER_DOMAIN);
  assert.deepEqual(found, (await marquezJobs(marquez, rootOf(0))).sort());
  // Both servers compile their code as it gets hot.
  for (let round = 0; round < WARM_UPS; round++) {
    await tidegateJobs(tidegate, rootOf(round % DOMAINS));
    await marquezJobs(marquez, rootOf(round % DOMAINS));
  }
  const times = await inTurns(ROUNDS, {
    ours: (round) => timed(() => tidegateJobs(tidegate, rootOf(round % DOMAINS))),
    theirs: (round) => timed(() => marquezJobs(marquez, rootOf(round % DOMAINS))),
  });

  const [ourSize = 0, theirSize = 0] = megabytes;
  return [
    {
      work: `lineage query, depth ${DEPTH}, ${count(JOBS)} jobs: faster than Marquez`,
      measured: `${ms(median(times.ours))}, ${ms(median(times.theirs))}`,
      value: median(times.theirs) / median(times.ours),
      target: { least: 20 },
    },
    {
      work: `database after ${count(events)} events: against Marquez's`,
      measured: `${count(ourSize)} MB, ${count(theirSize)} MB`,
      value: ourSize / theirSize,
      target: { most: 0.2 },
    },
  ];
}

/** The same events go to both servers. Then their databases are weighed, and both are asked for the same graph. */
export const lineage: Benchmark = () => withServers("marquez", measure, { waitsForDisk: false });
