import type { Operation } from "../store";
import type { HandoverPlan } from "../views";
import { dependentsOf, findSchema } from "./catalog";
import type { PostgresConfig } from "./config";
import type { Session } from "./connection";
import { repoint, repointProblems } from "./dependents";
import { carryOver } from "./grants";
import { forgetServed, slotsIn } from "./ledger";
import { qualified, quote, typed } from "./names";
import { Refusal, type Steps } from "./operation";
import { moveTable } from "./take-over";

export async function planEjection(
  session: Session,
  config: PostgresConfig,
  target: string,
  names: readonly string[],
): Promise<HandoverPlan> {
  const plan: HandoverPlan = { tables: [], skipped: [] };
  for (const [name, slot] of await slotsIn(session, target, names)) {
    if (slot.kind !== "served") {
      plan.skipped.push({ name, reason: "It is not under the gate." });
      continue;
    }
    const dependents = await dependentsOf(session, slot.view);
    const steps = [
      `Replace the view \`${typed(target, name)}\` with a plain table of its live rows, keeping its grants`,
      ...(config.writerRole ? [`Hand the table to \`${config.writerRole}\``] : []),
      ...dependents.flatMap(({ description, view }) => (view ? [`Point the ${description} at it`] : [])),
    ];
    plan.tables.push({ name, steps, problems: await repointProblems(session, slot.view, dependents) });
  }
  return plan;
}

export function ejectSteps({ writerRole }: PostgresConfig, { id, target, tables }: Operation): Steps {
  const names = tables.map(({ name }) => name);
  return {
    async finish(session) {
      const replace: string[] = [];
      const repoints: string[] = [];
      const discard: string[] = [];
      if (writerRole && (await findSchema(session, target))?.canAlter) {
        replace.push(`GRANT USAGE, CREATE ON SCHEMA ${quote(target)} TO ${quote(writerRole)}`);
      }
      for (const [name, slot] of await slotsIn(session, target, names)) {
        if (slot.kind !== "served")
          throw new Refusal("lasting", `\`${name}\` changed after the plan was made.`);
        const { view, table } = slot;
        const sql = qualified(target, name);
        const aside = `tidegate_${id}_${view.oid}`;
        const padding = view.columns.filter(
          (shown) => !table?.columns.some((column) => column.name === shown.name),
        );
        replace.push(
          `ALTER VIEW ${sql} RENAME TO ${quote(aside)}`,
          ...(table ? await moveTable(session, table, target, writerRole) : [`CREATE TABLE ${sql} ()`]),
          ...(!table && writerRole ? [`ALTER TABLE ${sql} OWNER TO ${quote(writerRole)}`] : []),
          ...padding.map((column) => `ALTER TABLE ${sql} ADD ${quote(column.name)} ${column.type}`),
          ...(await carryOver(session, view, {
            sql,
            kind: "TABLE",
            columns: view.columns.map((column) => column.name),
          })),
          ...(writerRole ? [`GRANT ALL ON ${sql} TO ${quote(writerRole)}`] : []),
          forgetServed(target, name),
        );
        repoints.push(...(await repoint(session, await dependentsOf(session, view))));
        discard.push(`DROP VIEW ${qualified(target, aside)}`);
      }
      return { statements: [...replace, ...repoints, ...discard], receipt: {} };
    },
  };
}
