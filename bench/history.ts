import assert from "node:assert/strict";
import type { ReliabilityView } from "@/lib/model/reliability/metrics";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { type Benchmark, type Figure, mapFewAtOnce, median, ms, timed } from "./support/figures";
import { fillHistory, RESULTS_A_DAY } from "./support/history";
import { PAGES } from "./support/pages";
import { count, scaled } from "./support/scale";

const ROUNDS = 9;

/** The same pipelines and jobs, with a past ten times as long. */
export const history: Benchmark = async () => {
  const size = scaled(1_000_000);
  const [small, large] = await Promise.all([spawnTidegate({ built: true }), spawnTidegate({ built: true })]);
  try {
    await fillHistory(small, size / 10);
    await fillHistory(large, size);
    for (const { api } of [small, large]) {
      const from = new Date(Date.now() - 86_400_000).toISOString();
      assert.equal(
        (await api.get<ReliabilityView>(`/reliability?from=${from}`)).checkPassRate.total,
        RESULTS_A_DAY,
      );
    }

    const figures: Figure[] = [];
    for (const [page, paths] of Object.entries(PAGES)) {
      const open = ({ api }: TidegateProcess) => timed(() => Promise.all(paths.map((path) => api.get(path))));
      const times = await mapFewAtOnce(ROUNDS, { small: () => open(small), large: () => open(large) });
      figures.push({
        work: `${page}, with ${count(size)} events and results: against a tenth`,
        measured: `${ms(median(times.large))}, ${ms(median(times.small))}`,
        value: median(times.large) / median(times.small),
        target: { most: 2 },
      });
    }
    return figures;
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
};
