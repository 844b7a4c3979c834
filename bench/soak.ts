import { setTimeout as sleep } from "node:timers/promises";
import { type Benchmark, median } from "./support/figures";
import { Gate } from "./support/gate";
import { fillHistory } from "./support/history";
import { PAGES } from "./support/pages";
import { count, scaled } from "./support/scale";

const EVENTS_A_SECOND = 500;

async function megabytesOf({ tidegate }: Gate): Promise<number> {
  const metrics = await tidegate.api.get<string>("/metrics");
  return Number(/^\w*process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 1e6;
}

/** A server with a long past takes events, publishes and serves pages, all at once. */
export const soak: Benchmark = () =>
  Gate.with(async (gate) => {
    const seconds = scaled(20 * 60);
    const whileFilling: number[] = [];
    const sampler = setInterval(async () => whileFilling.push(await megabytesOf(gate)), 2000);
    const sender = await fillHistory(gate.tidegate, scaled(1_000_000)).finally(() => clearInterval(sampler));
    await gate.define({ name: "soak", approval: "auto", tables: [{ name: "orders", key: ["id"] }] });

    const deadline = Date.now() + seconds * 1000;
    const every = async (periodMs: number, work: () => Promise<unknown>): Promise<void> => {
      while (Date.now() < deadline) await Promise.all([work(), sleep(periodMs)]);
    };
    const samples = [await megabytesOf(gate)];
    await Promise.all([
      every(1000, () => sender.send(EVENTS_A_SECOND, 64)),
      every(2000, async () => {
        const publish = await gate.write(
          "soak",
          "CREATE TABLE orders AS SELECT generate_series(1, 1000) AS id",
        );
        await gate.act(publish, "submit", "published");
      }),
      ...Object.values(PAGES).map((paths) =>
        every(5000, () => Promise.all(paths.map((path) => gate.tidegate.api.get(path)))),
      ),
      every(seconds * 5, async () => samples.push(await megabytesOf(gate))),
    ]);

    const quarter = (at: number): number =>
      median(samples.slice((at * samples.length) / 4, ((at + 1) * samples.length) / 4));
    const work = `memory in a soak of ${count(seconds / 60)} minutes`;
    return [
      {
        work: `memory while taking ${count(scaled(1_000_000))} events at full speed: most`,
        measured: `median ${count(median(whileFilling))} MB`,
        value: Math.max(...whileFilling),
        unit: " MB",
        target: { most: 1000 },
      },
      {
        work: `${work}: most`,
        measured: `median ${count(median(samples))} MB`,
        value: Math.max(...samples),
        unit: " MB",
        target: { most: 1000 },
      },
      {
        work: `${work}: last quarter against the second`,
        measured: `${count(quarter(3))} MB, ${count(quarter(1))} MB`,
        value: quarter(3) / quarter(1),
        target: { most: 1.1 },
      },
    ];
  });
