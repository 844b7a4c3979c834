import { parseSql } from "@/lib/sql/lineage/parse";
import { resolve } from "@/lib/sql/lineage/resolve";
import { type Benchmark, inTurns, median, ms, timed } from "./support/figures";

const CTES = 40;
const NAMES = Array.from({ length: 100 }, (_, at) => `column_${at}`);
const ROUNDS = 7;

/** Each step passes most columns on, mixes every fifth with a neighbour, and filters its rows. */
function model(): string {
  const steps = Array.from({ length: CTES }, (_, step) => {
    const list = NAMES.map((name, at) =>
      (at + step) % 5 ? name : `coalesce(${name}, ${NAMES[(at + 1) % NAMES.length]}) as ${name}`,
    );
    return `step_${step} as (select ${list} from ${step ? `step_${step - 1}` : "raw.wide"} where ${NAMES[step]} > 0)`;
  });
  return `with ${steps} select * from step_${CTES - 1}`;
}

export const columns: Benchmark = async () => {
  const sql = model();
  const tables = [{ id: "wide", names: ["raw.wide"], columns: NAMES }];
  const trace = (): void => {
    const parsed = parseSql(sql, "postgres");
    const traced =
      "statements" in parsed ? resolve(parsed.statements, { dialect: "postgres", tables }) : undefined;
    if (traced?.kind !== "traced" || traced.outputs[0]?.columns.length !== NAMES.length) {
      throw new Error("The model's columns were not traced.");
    }
  };
  const times = await inTurns(ROUNDS, {
    parsing: () => timed(async () => parseSql(sql, "postgres")),
    tracing: () => timed(async () => trace()),
  });
  const [parsing, tracing] = [median(times.parsing), median(times.tracing)];
  return [
    {
      work: `Columns of a model of ${CTES} CTEs and ${NAMES.length} columns, against parsing it`,
      measured: `${ms(tracing)} and ${ms(parsing)}`,
      value: tracing / parsing,
      target: { most: 3 },
    },
  ];
};
