import { describeDuration, durationMs } from "@/lib/platform/duration";
import { plural } from "@/lib/platform/text";
import type { Engine, SealedTable } from "@/lib/stores/store";
import type { PlannedCheck } from "./plan";

export type Finding = { passed: boolean; failedRows?: number; value?: number; message?: string };

export type RowCounts = { before: number | null; after: number };

/** A check as SQL: one number to measure, and what that number means. */
export type Probe = {
  /** An aggregate can share one scan of the table with others; a query stands alone. */
  measure: { aggregate: string } | { query: string };
  judge(measured: number | null, rows: RowCounts): Finding;
  failingRows?: string;
};

const percent = (share: number): string => `${Number((share * 100).toPrecision(3))}%`;

/** On lines of its own, so that a trailing comment cannot swallow what follows. */
const enclose = (sql: string): string => `(\n${sql.replace(/(;\s*(--[^\n']*\s*)*)+$/, "")}\n)`;

function counting(tolerance: number | undefined, fault: string): Probe["judge"] {
  return (measured, rows) => {
    const failedRows = measured ?? 0;
    if (failedRows === 0) return { passed: true, failedRows };
    const share = failedRows / rows.after;
    const allowance = tolerance ? ` That is ${percent(share)}, and ${percent(tolerance)} may fail.` : "";
    return {
      passed: share <= (tolerance ?? 0),
      failedRows,
      message: `${plural(failedRows, "row")} ${fault}.${allowance}`,
    };
  };
}

function judgeFreshness(column: string, within: string): Probe["judge"] {
  return (ageSeconds) => {
    if (ageSeconds === null) return { passed: false, message: `\`${column}\` holds no time at all.` };
    const age = describeDuration(Math.max(ageSeconds, 0) * 1000);
    const message = `The newest \`${column}\` is ${age} old; the limit is ${within}.`;
    return { passed: ageSeconds * 1000 <= durationMs(within), value: ageSeconds, message };
  };
}

function judgeRowCountChange({
  maxDrop,
  maxGrowth,
}: {
  maxDrop?: number;
  maxGrowth?: number;
}): Probe["judge"] {
  return (_measured, { before, after }) => {
    if (!before) return { passed: true, value: after, message: "There are no live rows to compare with." };
    const change = (after - before) / before;
    const limit = change < 0 ? maxDrop : maxGrowth;
    const counts = `From ${plural(before, "row")} to ${after.toLocaleString("en-US")}`;
    const size = `${change < 0 ? "down" : "up"} ${percent(Math.abs(change))}`;
    const message = `${counts}, ${size}${limit === undefined ? "" : `; the limit is ${percent(limit)}`}.`;
    return { passed: Math.abs(change) <= (limit ?? Infinity), value: after, message };
  };
}

/** Throws if the check names a column that the table lacks. As in dbt, NULL fails `not_null` alone. */
export function compileCheck({ check }: PlannedCheck, table: SealedTable, engine: Engine): Probe {
  const { identifier, literal, secondsSince } = engine.dialect;
  const from = engine.table(table.name);
  const typeOf = (name: string): string => {
    const column = table.columns.find((candidate) => candidate.name === name);
    if (column) return column.type;
    const near = table.columns.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
    throw new Error(
      `\`${table.name}\` has no column \`${name}\`${near ? `, but it has \`${near.name}\`` : ""}`,
    );
  };
  const column = (name: string): string => typeOf(name) && identifier(name);
  const tolerance = "tolerance" in check ? check.tolerance : undefined;

  const rowsWhere = (failing: string, fault: string): Probe => ({
    measure: { aggregate: `count(*) FILTER (WHERE ${failing})` },
    judge: counting(tolerance, fault),
    failingRows: `SELECT * FROM ${from} WHERE ${failing}`,
  });
  const rowsOf = (query: string, fault: string): Probe => ({
    measure: { query: `SELECT count(*) FROM ${enclose(query)} AS failing` },
    judge: counting(tolerance, fault),
    failingRows: `SELECT * FROM ${enclose(query)} AS failing`,
  });
  const repeats = (names: string[]): Probe => {
    const columns = names.map(column);
    const complete = columns.map((name) => `${name} IS NOT NULL`).join(" AND ");
    const repeated = `FROM ${from} WHERE ${complete} GROUP BY ${columns} HAVING count(*) > 1`;
    return {
      measure: {
        query:
          columns.length === 1
            ? `SELECT count(${columns}) - count(DISTINCT ${columns}) FROM ${from}`
            : `SELECT sum(surplus) FROM (SELECT count(*) - 1 AS surplus ${repeated}) AS repeated`,
      },
      judge: counting(tolerance, `with a repeated ${names.map((name) => `\`${name}\``).join(", ")}`),
      failingRows: `SELECT * FROM ${from} WHERE (${columns}) IN (SELECT ${columns} ${repeated} LIMIT 10) ORDER BY ${columns}`,
    };
  };

  switch (check.type) {
    case "not_null":
      return rowsWhere(`${column(check.column)} IS NULL`, `with no \`${check.column}\``);
    case "unique":
      return repeats(check.column ? [check.column] : (check.columns ?? []));
    case "unique_key":
      return repeats(check.columns);
    case "accepted_values": {
      const values = check.values.map((value) => literal(value, typeOf(check.column)));
      return rowsWhere(
        `${column(check.column)} NOT IN (${values})`,
        `with a \`${check.column}\` that is not accepted`,
      );
    }
    case "range": {
      const beyond = (operator: string, word: string, bound?: string | number) =>
        bound === undefined
          ? []
          : [
              {
                sql: `${column(check.column)} ${operator} ${literal(bound, typeOf(check.column))}`,
                text: `${word} ${bound}`,
              },
            ];
      const sides = [...beyond("<", "below", check.min), ...beyond(">", "above", check.max)];
      const fault = `with \`${check.column}\` ${sides.map(({ text }) => text).join(" or ")}`;
      return rowsWhere(sides.map(({ sql }) => sql).join(" OR "), fault);
    }
    case "relationships": {
      const value = `child.${column(check.column)}`;
      const parent = `SELECT 1 FROM ${engine.table(check.to)} AS parent WHERE parent.${identifier(check.field)} = ${value}`;
      return rowsOf(
        `SELECT child.* FROM ${from} AS child WHERE ${value} IS NOT NULL AND NOT EXISTS (${parent})`,
        `whose \`${check.column}\` is not in \`${check.to}.${check.field}\``,
      );
    }
    case "expression": {
      const probe = rowsWhere(`NOT ${enclose(check.sql)}`, "for which the expression is false");
      // One that reads other tables runs alone, so that those are put down to this check only.
      const alone = { query: `SELECT count(*) FROM ${from} WHERE NOT ${enclose(check.sql)}` };
      return /\bselect\b/i.test(check.sql) ? { ...probe, measure: alone } : probe;
    }
    case "sql":
      return rowsOf(check.query, "returned by the query");
    case "freshness":
      return {
        measure: { aggregate: secondsSince(`max(${column(check.column)})`) },
        judge: judgeFreshness(check.column, check.within),
      };
    case "row_count_change":
      return { measure: { aggregate: "count(*)" }, judge: judgeRowCountChange(check) };
    default:
      throw new Error(`this version cannot run a \`${check.type}\` check`);
  }
}
