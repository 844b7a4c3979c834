import type { Prisma } from "@/lib/generated/prisma/client";
import { listNames } from "@/lib/model/common/text";
import type { Approvers, Rule } from "@/lib/model/pipelines/approvers";
import type { Definition } from "@/lib/model/pipelines/definition";
import type { Tx } from "@/lib/platform/db/client";
import { claimedTables, describeDispute, type Ownership, ownershipsOf } from "./ownership";
import { listedTables } from "./tables";

/** Who decides on a pipeline's publishes, once the pipelines with which it shares tables have had their say. */
export type Policy = {
  /** Each of them must be met. With none, one approval by any approver is enough. */
  rules: Rule[];
  /** Why sharing makes each publish need a person. */
  hold: string | null;
  ownerships: Ownership[];
};

export const namesPeople = ({ users, groups }: Approvers): boolean => users.length + groups.length > 0;

/** Whether all approvals that meet `strict` meet `loose` too. */
function implies(strict: Approvers, loose: Approvers): boolean {
  const namesFewer =
    namesPeople(strict) &&
    strict.users.every((user) => loose.users.includes(user)) &&
    strict.groups.every((group) => loose.groups.includes(group));
  return (
    strict.count >= loose.count &&
    (strict.excludeSubmitter || !loose.excludeSubmitter) &&
    (namesFewer || !namesPeople(loose))
  );
}

/** The stricter of the rules. Where neither of two is the stricter, both stay. */
function strictest(rules: Rule[]): Rule[] {
  return rules.reduce<Rule[]>(
    (kept, rule) =>
      kept.some((other) => implies(other, rule))
        ? kept
        : [...kept.filter((other) => !implies(rule, other)), rule],
    [],
  );
}

function holdOf({ name, approval }: Definition, ownerships: Ownership[]): string | null {
  const dispute = describeDispute(name, ownerships);
  if (dispute || approval === "manual") return dispute ?? null;
  for (const { table, partners } of ownerships) {
    const manual = partners.find((partner) => partner.approval === "manual");
    if (manual) return `\`${table}\` is shared with \`${manual.name}\`, whose publishes need a person.`;
  }
  return null;
}

export function policyAmong(definition: Definition, ownerships: Ownership[]): Policy {
  const parties = [definition, ...ownerships.flatMap(({ partners }) => partners)];
  const rules = parties.flatMap(({ name, approvers }) => (approvers ? { ...approvers, pipeline: name } : []));
  return { rules: strictest(rules), hold: holdOf(definition, ownerships), ownerships };
}

/** `unclaimed` are tables of a publish, which the pipeline may have no claim on. */
export async function policyOf(
  tx: Tx,
  definition: Definition,
  unclaimed: readonly string[] = [],
): Promise<Policy> {
  const tables = [...(await claimedTables(tx, definition.name)), ...listedTables(definition), ...unclaimed];
  return policyAmong(definition, await ownershipsOf(tx, definition, tables));
}

/** The users whom a rule lets approve, as they are now. */
export function usersOf(rule: Approvers): Prisma.UserWhereInput {
  return {
    deactivatedAt: null,
    role: { in: ["approver", "admin"] },
    ...(namesPeople(rule) && { OR: [{ email: { in: rule.users } }, { groups: { hasSome: rule.groups } }] }),
  };
}

/** "`a@example.com`, and members of `finance`". */
export function describePeople(rules: readonly Approvers[]): string {
  const users = [...new Set(rules.flatMap((rule) => rule.users))];
  const groups = [...new Set(rules.flatMap((rule) => rule.groups))];
  const named = [
    users.length > 0 && listNames(users),
    groups.length > 0 && `members of ${listNames(groups)}`,
  ];
  return named.filter(Boolean).join(", and ") || "approvers";
}
