import type { Pipeline } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";
import { listNames, plural } from "@/lib/platform/text";
import type { Rule } from "./approvers";
import type { Definition } from "./definition";
import { describeDispute, whyBarred } from "./ownership";
import { definitionOf } from "./pipelines";
import { type Policy, usersOf } from "./policy";

async function earlierTarget(tx: Tx, { name, storeName, target }: Pipeline): Promise<string[]> {
  const live = await tx.publish.findFirst({
    where: { pipelineName: name, liveSeq: { not: null } },
    orderBy: { liveSeq: "desc" },
  });
  if (!storeName || !live || (live.storeName === storeName && live.target === target)) return [];
  return [
    `Its last publish went to \`${live.target}\` in \`${live.storeName}\`, and nothing has gone to \`${target}\` in \`${storeName}\` since. ` +
      "Its watermarks and the age of its live data are still those of the earlier target.",
  ];
}

async function unknownApprovers(tx: Tx, { approvers }: Definition): Promise<string[]> {
  const named = approvers?.users ?? [];
  if (named.length === 0) return [];
  const users = await tx.user.findMany({ where: { email: { in: named }, deactivatedAt: null } });
  const unknown = named.filter((address) => !users.some(({ email }) => email === address));
  return unknown.length > 0 ? [`approvers: no active user has the address ${listNames(unknown)}.`] : [];
}

async function unmeetable(tx: Tx, { name }: Definition, rule: Rule): Promise<string[]> {
  const able = await tx.user.count({ where: usersOf(rule) });
  if (able >= rule.count) return [];
  const whose =
    rule.pipeline === name ? "this rule" : `the rule of \`${rule.pipeline}\`, which shares a table`;
  const have = able === 0 ? "no user" : `only ${plural(able, "user")}`;
  const groups = rule.groups.length > 0 ? " A group's members are known once they have signed in." : "";
  return [
    `approvers: nobody can meet ${whose}. It needs ${plural(rule.count, "approval")}, and ${have} may approve. ` +
      `Give the approver role to more of the people that it allows, or change the rule.${groups}`,
  ];
}

/** What keeps a definition's publishes from going live as its author expects. */
export async function policyWarnings(tx: Tx, definition: Definition, { rules, standings }: Policy) {
  const ofSharing = [whyBarred, describeDispute].flatMap((tell) => tell(definition.name, standings) ?? []);
  const warnings = [ofSharing, await unknownApprovers(tx, definition)];
  for (const rule of rules) warnings.push(await unmeetable(tx, definition, rule));
  return warnings.flat();
}

/** What a pipeline is allowed, but was probably not meant. */
export async function warningsOf(tx: Tx, pipeline: Pipeline, policy: Policy): Promise<string[]> {
  return [
    ...(await policyWarnings(tx, definitionOf(pipeline), policy)),
    ...(await earlierTarget(tx, pipeline)),
  ];
}
