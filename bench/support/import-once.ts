// Imports a dbt schema file of this many models, in a process of its own, and prints what that took.
import assert from "node:assert/strict";
import { stringify } from "yaml";
import { importDefinitions } from "@/lib/audits/importers/import";
import { listOf } from "@/lib/testing/oversize";
import { median, timed } from "./figures";

const models = Number(process.argv[2]);
const peakMegabytes = (): number => process.resourceUsage().maxRSS / 1000;
const columns = () => listOf(4, (at) => ({ name: `column_${at}`, tests: ["not_null", "unique"] }));
const one = (at: number): string => stringify([{ name: `model_${at}`, columns: columns() }]);
const bytes = Buffer.from(`models:\n${listOf(models, one).join("")}`);

const idle = peakMegabytes();
const times: number[] = [];
for (let round = 0; round < 4; round++) {
  const work = async () =>
    assert.equal(importDefinitions([{ label: "schema.yml", bytes }]).translated, models * 8);
  times.push(await timed(work));
}
console.log(JSON.stringify({ time: median(times.slice(1)), megabytes: peakMegabytes() - idle }));
