import assert from "node:assert/strict";
import { isPlainObject, mapValues, omit, pick } from "es-toolkit";
import type { Page } from "@/lib/model/common/paging";
import {
  type DayView,
  Headlines,
  type ReliabilityView,
  type ReportView,
  type TrendView,
} from "@/lib/model/reliability/metrics";
import { sql } from "@/lib/testing/postgres";
import type { TidegateProcess } from "@/lib/testing/process";
import { RESULTS_A_DAY } from "./history";
import { FIGURES, GROUPS, PAGES, REPORT, TREND } from "./pages";

/** These are measured up to the moment of the call. */
const AGES = ["lagSeconds", "maxLagSeconds"];

/** Of an answer, the fields that `model` has too. A sum of fractions depends on its order, so numbers are rounded. */
function comparable(value: unknown, model: unknown): unknown {
  if (typeof value === "number") return Number(value.toPrecision(10));
  if (Array.isArray(value) && Array.isArray(model))
    return value.map((item, at) => comparable(item, model[at]));
  if (!isPlainObject(value) || !isPlainObject(model)) return value;
  return mapValues(omit(model, AGES), (part, name) => comparable(value[name], part));
}

function assertSame(found: unknown, expected: unknown, path: string): void {
  try {
    assert.deepEqual(comparable(found, expected), comparable(expected, expected));
  } catch (cause) {
    throw new Error(`${path} differs from the release's answer.`, { cause });
  }
}

/** Every figure, and the rows behind it, must be as the release works them out from the results one by one. */
export async function assertAgreement(today: TidegateProcess, release: TidegateProcess): Promise<void> {
  // A window that begins and ends inside quarter hours, in the middle of a day's loads.
  const [from, to] = [10.48, 1.47].map((days) => new Date(Date.now() - days * 86_400_000).toISOString());
  const uneven = ["", "/days", "/calendar", "/groups", "/checks"].map(
    (part) => `/reliability${part}?from=${from}&to=${to}`,
  );
  const asked = ["overview", "reliability", "rows behind the metrics", "an exposure's readers"].flatMap(
    (page) => PAGES[page] ?? [],
  );
  const paths = asked.filter((path) => path.startsWith("/reliability") && ![TREND, REPORT].includes(path));
  for (const path of [...paths, ...FIGURES, ...GROUPS, ...uneven, "/runs?pipeline=p7"])
    assertSame(await today.api.get(path), await release.api.get(path), path);

  const [figures, before, days] = await Promise.all(FIGURES.map((path) => release.api.get(path)));
  const headlines = (all: unknown) => Headlines.parse(all);
  const byDay = (days as Page<DayView>).items.map((day) => ({ ...pick(day, ["day"]), ...headlines(day) }));
  assertSame(
    await today.api.get(TREND),
    { figures: headlines(figures), before: headlines(before), days: byDay },
    TREND,
  );

  const [groups, groupsBefore] = await Promise.all(GROUPS.map((path) => release.api.get<Page<object>>(path)));
  const report = {
    figures: { ...(figures as object), groups: groups?.items },
    before: { ...(before as object), groups: groupsBefore?.items },
    days: (days as Page<DayView>).items,
  };
  assertSame(await today.api.get(REPORT), report, REPORT);

  const lastDay = await today.api.get<ReliabilityView>(
    `/reliability?from=${new Date(Date.now() - 86_400_000).toISOString()}`,
  );
  assert.equal(lastDay.checkPassRate.total, RESULTS_A_DAY);
}

/** A result must show in the very next answer, so no cache can be behind the times that were measured. */
export async function assertFreshness({ api, databaseUrl }: TidegateProcess): Promise<void> {
  const totals = async () => [
    (await api.get<TrendView>(TREND)).figures.checkPassRate.total,
    (await api.get<ReportView>(REPORT)).figures.checkPassRate.total,
  ];
  const before = await totals();
  await sql(
    databaseUrl,
    "INSERT INTO results (audit_id, name, type, status, blocking) VALUES ('p97_0', 'late', 'sql', 'pass', false)",
  );
  assert.deepEqual(
    await totals(),
    before.map((total) => total + 1),
  );
}
