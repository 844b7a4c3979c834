import { mean } from "es-toolkit";
import type { Check } from "@/lib/model/pipelines/checks";
import { FEWEST_LIVE_ROWS, FEWEST_SCALED_ROWS, type Measures } from "../measure/measures";
import type { Profile, Signal } from "../signal";
import { allows } from "./allowed";
import { findCategories, findRemovedCategories } from "./categories";
import { byCause } from "./causes";
import { findCopies } from "./copies";
import { matters, WEAKEST } from "./departure";
import { isOutgrown } from "./outgrown";
import { hasPrecedent } from "./precedent";
import { findRewrites } from "./rewrites";
import { rolesOf } from "./roles";
import { type Scene, scenesOf } from "./scenes";
import { findShifts } from "./shifts";
import { findSwaps } from "./swaps";
import { findOddLoad, spanOf } from "./volume";

const MOST_SIGNALS = 200;
/** The totals of a small mart swing widely, and this is past a month's total against its first day's. */
const UNIT_RATIO = 40;

const changesUnit = ({ kind, seen }: Signal): boolean =>
  kind === "scale" && Math.max(seen, 1 / seen) >= UNIT_RATIO;

/**
 * Rows change in order to take a new status, or to be paid down to nothing. Until a table's publishes have shown
 * what its changes are like, one that leaves rows as other live rows are is only pointed out.
 */
function isEveryday({ kind, columns }: Signal, { live, roles }: Scene): boolean {
  const at = roles.findIndex(({ name }) => name === columns[0]);
  const isCommon = (value: unknown) => live.filter((row) => row[at] === value).length > live.length / 10;
  if (kind === "nulls" || kind === "zeros") return isCommon(kind === "nulls" ? null : 0);
  return kind === "constant" || kind === "category_new" || kind === "category_gone";
}

function signalsIn(scene: Scene, measures: Measures, history: readonly Profile[]): Signal[] {
  const isUntold = scene.kind === "changed" && history.length < 2;
  const alone = [...findShifts(scene), ...findCategories(scene, measures)].filter(
    (one) => !isOutgrown(one, measures),
  );
  return [
    ...alone.map((one) => (isUntold && isEveryday(one, scene) ? { ...one, strength: WEAKEST } : one)),
    ...findSwaps(scene, alone),
    ...findCopies(scene, measures, alone),
  ];
}

function profileOf(measures: Measures, signals: Signal[]): Profile {
  const { fields, added, removed, changed, changedIn } = measures;
  const rows = [...added.rows, ...changed.rows];
  const columns = fields.map(({ name, kind }, at) => {
    const cells = rows.map((row) => row[at]).filter((cell) => cell !== null);
    const average = kind === "number" ? mean(cells as number[]) : Number.NaN;
    return {
      name,
      nulls: 1 - cells.length / rows.length,
      ...(Number.isFinite(average) && { mean: average }),
    };
  });
  return {
    added: added.count,
    removed: removed.count,
    changed: changed.count,
    changedIn: fields.flatMap(({ name }, at) => (changedIn[at] ? [[name, changedIn[at]]] : [])),
    span: spanOf(measures),
    columns: rows.length > 0 ? columns : [],
    signals: signals.toSorted((one, other) => other.strength - one.strength).slice(0, MOST_SIGNALS),
  };
}

/** What is unusual in a table, one signal for each cause, and what to keep of it. `history` is oldest first. */
export function judgeTable(
  measures: Measures,
  history: readonly Profile[],
  checks: readonly Check[] = [],
): { unusual: Signal[]; profile: Profile; compared: boolean } {
  const { added, changed, live, fields } = measures;
  if (live.count < FEWEST_SCALED_ROWS)
    return { unusual: [], profile: profileOf(measures, []), compared: false };
  const scenes = live.rows.length > 0 ? scenesOf(measures, history) : [];
  const isSmall = live.count < FEWEST_LIVE_ROWS;
  const signals = isSmall
    ? scenes.flatMap(findShifts).filter(changesUnit)
    : [
        ...scenes.flatMap((scene) => signalsIn(scene, measures, history)),
        ...findRemovedCategories(scenes[0]?.roles ?? rolesOf(fields, [live.rows]), measures),
        ...[...findOddLoad(measures, history), ...findRewrites(measures, history)].filter(matters),
      ];
  const isExcused = (signal: Signal) =>
    hasPrecedent(signal, history) || checks.some((check) => allows(check, signal, measures));
  const unusual = byCause(signals.filter((signal) => !isExcused(signal)));
  const isTooLittle =
    unusual.length === 0 && (isSmall || (scenes.length === 0 && added.count + changed.count > 0));
  return { unusual, profile: profileOf(measures, signals), compared: !isTooLittle };
}
