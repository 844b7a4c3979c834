import type { JobView } from "@/lib/model/lineage/details";
import { db } from "@/lib/platform/db/client";
import type { Name } from "../events/names";
import { textOf } from "../events/values";
import { INCOMPLETE } from "../graph/incomplete";
import { neighboursOf, readNodeDetails } from "./node";

export async function readJob(name: Name): Promise<JobView> {
  const { node, facets } = await readNodeDetails({ type: "job", ...name });
  const [inputs, outputs, tasks, flagged, expired] = await Promise.all([
    neighboursOf(node, "input"),
    neighboursOf(node, "output"),
    db().lineageNode.count({ where: { parentId: node.id } }),
    db().$queryRaw<unknown[]>`SELECT 1 FROM lineage_nodes job WHERE id = ${node.id}::uuid AND ${INCOMPLETE}`,
    db().lineageExpiredRuns.findUnique({ where: { jobId: node.id } }),
  ]);
  const source = facets.get("sourceCode");
  const text = textOf(source?.sourceCode ?? source?.source);
  const code = text ? { text, language: textOf(source?.language) ?? null } : null;
  return {
    ...node,
    inputs,
    outputs,
    tasks,
    code,
    incomplete: flagged.length > 0,
    expiredRuns: expired?.runs ?? 0,
  };
}
