import type { Publish } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import type { Definition } from "@/lib/model/pipelines/definition";
import { notAnApprover, whyNotNamed } from "@/lib/pipelines/named-people";
import { whyBarred } from "@/lib/pipelines/ownership";
import { definitionOf, findPipeline } from "@/lib/pipelines/pipelines";
import { type Policy, policyOf } from "@/lib/pipelines/policy";
import { db, type Tx } from "@/lib/platform/db/client";
import { tablesOf } from "../record/history";
import { findPublish } from "../record/records";

/** `refusal` is set where the publish would change a table of another pipeline. */
export type PublishPolicy = Policy & { refusal: string | undefined };

/** Its own rule is that of `definition`. Those of the pipelines that share its tables are always today's. */
export async function policyOfPublish(
  tx: Tx,
  publish: Publish,
  definition: Definition,
): Promise<PublishPolicy> {
  const tables = await tablesOf(tx, publish);
  const policy = await policyOf(
    tx,
    { ...definition, store: publish.storeName, target: publish.target, schemas: publish.schemas },
    tables,
  );
  const changed = policy.ownerships.filter(({ table }) => tables.includes(table));
  return { ...policy, refusal: whyBarred(publish.pipelineName, changed) };
}

export async function whyNotNamedFor(tx: Tx, actor: Actor, publish: Publish): Promise<string | undefined> {
  const definition = definitionOf(await findPipeline(tx, publish.pipelineName));
  return whyNotNamed(tx, actor, publish.pipelineName, await policyOfPublish(tx, publish, definition));
}

/** For a route's `guard`. */
export async function namedForPublish(actor: Actor, { id }: { id: string }): Promise<void> {
  const refusal = await whyNotNamedFor(db(), actor, await findPublish(db(), id));
  if (refusal) throw notAnApprover(refusal);
}
