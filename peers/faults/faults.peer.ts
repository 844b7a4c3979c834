import { mapValues } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { MISHAPS, type MishapName } from "@/lib/testing/faults/mishaps";
import { faultSeed } from "@/lib/testing/faults/random";
import { seededRun } from "@/lib/testing/faults/seeded-run";
import { KEPT } from "@/lib/testing/faults/verdict";
import { SITES } from "./sites";

const publishes = Number(process.env.TIDEGATE_FAULT_PUBLISHES || 50);
const mostMs = Number(process.env.TIDEGATE_FAULT_MINUTES || Infinity) * 60_000;
const only = new RegExp(process.env.TIDEGATE_FAULT_KINDS ?? "");
const stores = process.env.TIDEGATE_FAULT_STORES?.split(",") ?? Object.keys(SITES);

describe.each(stores)("%s", (store) => {
  const start = SITES[store]?.();
  if (!start)
    throw new Error(`There is no store \`${store}\`. The stores are: ${Object.keys(SITES).join(", ")}.`);

  test(`${publishes} publishes under the faults of seed ${faultSeed()} break no promise`, {
    timeout: 0,
  }, async () => {
    let deadline = Date.now() + mostMs;
    process.once("SIGUSR2", () => (deadline = 0));
    console.log(`To end this run early, with its verdict: kill -USR2 ${process.pid}`);
    const site = await start();
    const { verdict, outcomes, reads, events } = await seededRun({
      site,
      publishes,
      copies: Number(process.env.TIDEGATE_FAULT_COPIES || 1),
      mishaps: (Object.keys(MISHAPS) as MishapName[]).filter((name) => only.test(name)),
      // Old versions are released, and bypasses looked for, in the midst of it all.
      env: { TIDEGATE_WATCH_SECONDS: "60" },
      onRound(tally, soFar) {
        // So a run that is stopped has said how far it came.
        const broken = mapValues(soFar, (sentences = []) => [
          sentences.length,
          sentences[0],
          sentences.at(-1),
        ]);
        process.stdout.write(`${JSON.stringify({ store, ...tally, broken })}\n`);
        return Date.now() > deadline;
      },
    });
    expect(verdict).toEqual(KEPT);
    expect(site.wire.hasSeenChange, "No request matched the pattern of a change").toBe(true);
    expect(Math.min(outcomes.published ?? 0, reads, events)).toBeGreaterThan(0);
  });
});
