import { plural } from "@/components/ui/format";

type Rule = { users: string[]; groups: string[]; count: number; excludeSubmitter: boolean };

/** "2 approvals, from members of `finance`, not the submitter". */
function describeApprovers({ users, groups, count, excludeSubmitter }: Rule): string {
  const named = [...users.map((user) => `\`${user}\``), ...groups.map((group) => `members of \`${group}\``)];
  const who = new Intl.ListFormat("en", { type: "disjunction" }).format(named) || "any approver";
  return `${plural(count, "approval")}, from ${who}${excludeSubmitter ? ", but not the submitter" : ""}`;
}

/** A rule that comes from a pipeline with which a table is shared says so. */
export function describeRules(rules: (Rule & { pipeline: string })[], own: string): string {
  return rules
    .map((rule) => describeApprovers(rule) + (rule.pipeline === own ? "" : `, as \`${rule.pipeline}\` asks`))
    .join("; and ");
}
