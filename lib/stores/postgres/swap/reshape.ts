import type { Column } from "@/lib/model/stores/store";
import type { FormerView } from "../adoption/former-view";
import type { Relation } from "../catalog";
import type { Session } from "../connection";
import { widens } from "../types";
import { type Replacement, surveyConsumers, whyNotReplaced } from "./consumer-views";
import { shapeView, type ViewShape } from "./stable-view";

/** How a stable view comes to show other columns. With no `replacement`, it is defined again in place. */
export type Reshaping = { shape: ViewShape; replacement?: Replacement; obstacle?: string };

async function reshape(
  session: Session,
  view: Relation,
  shape: ViewShape,
  canFollow: (from: string, to: string) => boolean,
): Promise<Reshaping> {
  if (view.columns.every(({ name, type }, at) => name === shape[at]?.name && type === shape[at].type))
    return { shape };
  const replacement: Replacement = { view, lost: [], widened: [] };
  for (const { name, type } of view.columns) {
    const next = shape.find((column) => column.name === name);
    if (next?.type !== type) replacement[next && canFollow(type, next.type) ? "widened" : "lost"].push(name);
  }
  const consumers = await surveyConsumers(session, [replacement]);
  return { shape, replacement, obstacle: whyNotReplaced(replacement, consumers) };
}

export function reshapeToPublish(
  session: Session,
  view: Relation,
  columns: readonly Column[],
): Promise<Reshaping> {
  return reshape(session, view, shapeView(view.columns, columns, "drop"), widens);
}

/** `columns` are the earlier version's, if there is one. 0.1.0 kept no `former` view. */
export async function reshapeToRollBack(
  session: Session,
  view: Relation,
  columns: readonly Column[] | undefined,
  former: FormerView | undefined,
): Promise<Reshaping> {
  const isReturning = columns?.some(({ name }) => !view.columns.some((shown) => shown.name === name));
  const order = former?.columns ?? (isReturning ? [] : view.columns);
  const shape = shapeView(order, columns ?? [], columns ? "drop" : "pad");
  const exact = await reshape(session, view, shape, (from, to) => widens(to, from) || widens(from, to));
  if (!exact.obstacle) return exact;
  // Bad data must not stay live for the sake of a column, so one that cannot go stays as NULL.
  const padded = await reshape(session, view, shapeView(view.columns, columns ?? [], "pad"), widens);
  return padded.replacement ? exact : padded;
}
