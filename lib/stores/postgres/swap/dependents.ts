import type { StoreProblem } from "@/lib/model/stores/store";
import { type Dependent, type Relation, viewDefinition } from "../catalog";
import type { Session } from "../connection";
import { toActAsOwner, toGainPrivileges } from "../membership";
import { qualified } from "../names";
import { withOptions } from "./stable-view";

// A view is bound to a relation's oid, not to its name. When another relation takes the name, each
// dependent view must be defined again, or it would silently go on reading the old one.

export async function repointProblems(
  session: Session,
  relation: Relation,
  dependents: readonly Dependent[],
): Promise<StoreProblem[]> {
  const problems: StoreProblem[] = [];
  for (const { description, view } of dependents) {
    const cause = `The ${description} depends on \`${relation.name}\``;
    if (!view) {
      problems.push({ message: `${cause}, and only a plain view can be pointed elsewhere. Drop it first.` });
    } else if (!view.canAlter) {
      problems.push({
        message: `${cause}, and belongs to \`${view.owner}\`.`,
        fix: await toActAsOwner(session, view),
      });
    } else if (!view.canCreate) {
      problems.push({
        message: `${cause}, and Tidegate cannot change views in \`${view.schema}\`.`,
        fix: await toGainPrivileges(session, "USAGE, CREATE", "SCHEMA", view.schema),
      });
    }
  }
  return problems;
}

/** Statements to run once the name means the new relation. */
export async function repoint(session: Session, dependents: readonly Dependent[]): Promise<string[]> {
  const statements: string[] = [];
  for (const { view } of dependents) {
    if (!view) continue;
    const query = (await viewDefinition(session, view)).replace(/;$/, "");
    statements.push(
      `CREATE OR REPLACE VIEW ${qualified(view.schema, view.name)}${withOptions(view.options)} AS ${query}`,
    );
  }
  return statements;
}
