import { alignColumns, note, print } from "@/lib/cli/client/terminal";
import { startPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { createHome, removeHome } from "@/lib/testing/home";
import { approve, approveLarge } from "./approve";
import { audit } from "./audit";
import { columns } from "./columns";
import { dbt } from "./dbt";
import { diff } from "./diff";
import { findings, findingsHeldOut } from "./findings";
import { findingsCost } from "./findings-cost";
import { flood } from "./flood";
import { graph } from "./graph";
import { history, historyOfEvents } from "./history";
import { ingest } from "./ingest";
import { ingestMarquez } from "./ingest-marquez";
import { limits } from "./limits";
import { lineage } from "./lineage";
import { relay } from "./relay";
import { soak } from "./soak";
import { type Benchmark, type Figure, isMet } from "./support/figures";
import { upsert } from "./upsert";

/** What a plain run measures, in about 15 minutes. */
const HEADLINES: Record<string, Benchmark> = {
  ingest,
  flood,
  approve,
  audit,
  diff,
  history,
  dbt,
  columns,
  "findings-held-out": findingsHeldOut,
  upsert,
};

/** These run by name, or with `--all`. */
const ON_DEMAND: Record<string, Benchmark> = {
  "ingest-marquez": ingestMarquez,
  lineage,
  "approve-large": approveLarge,
  "history-events": historyOfEvents,
  findings,
  "findings-cost": findingsCost,
  relay,
  graph,
  limits,
  soak,
};

const BENCHMARKS = { ...HEADLINES, ...ON_DEMAND };

// Durability is Postgres's default, as in production. The memory is that of a small server.
const SETTINGS = { max_connections: "300", shared_buffers: "1GB", max_wal_size: "4GB" };

function choose(names: string[]): [string, Benchmark][] {
  if (names.length === 0) return Object.entries(HEADLINES);
  const unknown = names.find((name) => name !== "--all" && !Object.hasOwn(BENCHMARKS, name));
  if (unknown)
    throw new Error(`There is no benchmark \`${unknown}\`. They are: ${Object.keys(BENCHMARKS).join(", ")}.`);
  return Object.entries(BENCHMARKS).filter(([name]) => names.includes("--all") || names.includes(name));
}

function toRow(figure: Figure): string[] {
  const { work, measured, value, unit = "×", target } = figure;
  const goal = target && ("most" in target ? `at most ${target.most}` : `at least ${target.least}`) + unit;
  const verdict = target && (isMet(figure) ? "met" : "MISSED");
  return [work, measured, `${Number(value.toPrecision(3))}${unit}`, goal ?? "", verdict ?? ""];
}

const chosen = choose(process.argv.slice(2));
const home = createHome();
const postgres = await startPrivatePostgres(home, SETTINGS);
process.env.TIDEGATE_TEST_DATABASE_URL = postgres.url;
const figures: Figure[] = [];
try {
  for (const [name, benchmark] of chosen) {
    note(`measuring ${name}…`);
    const start = performance.now();
    // A whole run is long, so one failure must not cost the others their turn.
    const found = await benchmark().catch((error: unknown) => {
      console.error(`${name} failed:`, error);
      process.exitCode = 1;
      return [];
    });
    note(`${name} took ${Math.round((performance.now() - start) / 1000)} s`);
    if (chosen.length > 1) note(alignColumns(found.map(toRow)).join("\n"));
    figures.push(...found);
  }
} finally {
  print(alignColumns([["Work", "Measured", "Result", "Target", ""], ...figures.map(toRow)]));
  await postgres.stop();
  removeHome(home);
}
