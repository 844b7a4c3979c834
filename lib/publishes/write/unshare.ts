import { SYSTEM } from "@/lib/model/access/actor";
import { scopeOf, tableOf } from "@/lib/model/pipelines/table-id";
import { claimedTables } from "@/lib/pipelines/ownership";
import { definitionAt, findPipeline } from "@/lib/pipelines/pipelines";
import { db } from "@/lib/platform/db/client";
import { reconsider } from "../gate/evaluate";
import { policyOfPublish } from "../gate/policy";
import { withPublish } from "../record/records";

/**
 * Blocks what other pipelines have waiting for tables that this one has stopped sharing. The gate would refuse
 * those anyway, so this follows the save, and takes their targets one at a time.
 */
export async function blockUnshared(owner: string): Promise<void> {
  const scope = scopeOf(await findPipeline(db(), owner));
  const claimed = (await claimedTables(db(), owner)).map((id) => tableOf(scope, id));
  const tables = {
    some: { name: { in: claimed.flatMap(({ schema, name }) => [name, `${schema}.${name}`]) } },
  };
  const suspects = await db().publish.findMany({
    where: { state: "pending", pipelineName: { not: owner }, tables },
    select: { id: true },
  });
  for (const { id } of suspects) {
    await withPublish(id, async (tx, publish) => {
      const definition = await definitionAt(tx, publish.pipelineName, publish.revision);
      if (publish.state !== "pending" || !(await policyOfPublish(tx, publish, definition)).refusal) return;
      await reconsider(tx, SYSTEM, publish, `\`${owner}\` stopped sharing a table.`);
    });
  }
}
