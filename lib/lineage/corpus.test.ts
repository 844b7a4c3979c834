import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { db } from "@/lib/platform/db/client";
import { send } from "@/lib/testing/lineage";
import { clearLineage } from "@/lib/testing/lineage-tables";
import { withTidegate } from "@/lib/testing/tidegate";

const corpus = process.env.TIDEGATE_CORPUS;
const tidegate = withTidegate();

test.skipIf(!corpus)("each file of the corpus gives its expected counts", { timeout: 120_000 }, async () => {
  const files = Object.entries(JSON.parse(readFileSync(join(corpus, "expected.json"), "utf8")).openlineage);
  expect(files.length).toBeGreaterThan(0);
  for (const [file, expected] of files) {
    await clearLineage();
    const lines = readFileSync(join(corpus, file), "utf8").split("\n").filter(Boolean);
    const stats = await send(tidegate.api, ...lines);
    // The corpus counts each exact name, where the API counts a dataset and its aliases once.
    const names = await db().lineageNode.findMany({ where: { type: "dataset", standing: { gt: 0 } } });
    expect.soft(names.length, file).toBe(expected.datasets);
    expect.soft(stats, file).toEqual({
      events: expected.events,
      pendingEvents: 0,
      setAsideEvents: 0,
      jobs: expected.jobs,
      runs: expected.run_ids,
      datasets: new Set(names.map((name) => name.canonicalId)).size,
    });
  }
});
