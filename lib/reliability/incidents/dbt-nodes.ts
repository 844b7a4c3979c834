import type { ToolResult } from "@/lib/audits/reports/format";
import { datasetOfResult } from "@/lib/audits/reports/observed";
import { groupBy } from "@/lib/model/common/group-by";
import type { Tx } from "@/lib/platform/db/client";
import { type Move, moveOutcomes } from "./observed";

// dbt's file tells a test's table, and at times its name, only through the manifest. Runs come with and without
// one, so a failure and its pass could be filed apart. dbt's id for the test is what ties them together.

/** A failure in an open incident. Release 0.1.0 kept no `node`, so its failures are known by name alone. */
type Failure = { table: string | null; name: string; node: string | null };

function openFailures(tx: Tx, pipelineName: string): Promise<Failure[]> {
  return tx.$queryRaw`
    SELECT DISTINCT dataset AS table, check_name AS name, node
    FROM incidents JOIN observations USING (subject)
    WHERE incidents.pipeline = ${pipelineName} AND kind = 'observed' AND dataset_namespace IS NULL
      AND ended_at IS NULL AND at >= opened_at AND NOT passed`;
}

/** Alone, a unit test is named `model.test`. */
const namesWithManifest = ({ name, type }: ToolResult): string[] =>
  type === "dbt_unit_test" ? [name, name.slice(name.indexOf(".") + 1)] : [name];

/**
 * Files each result with the open failures of its test or model. Where the manifest has placed it, those failures
 * move to its table. Otherwise it goes to theirs. Gives the results, each under its table and name.
 */
export async function joinOpenFailures(
  tx: Tx,
  pipelineName: string,
  results: readonly ToolResult[],
): Promise<ToolResult[]> {
  const failures = await openFailures(tx, pipelineName);
  const byNode = groupBy(failures, ({ node }) => node);
  const byName = groupBy(byNode.get(null) ?? [], ({ name }) => name);
  const names = new Set(results.map(({ name }) => name));
  const moves: (Move & { from: string | null })[] = [];

  const joined = results.map((result) => {
    const { node, table, name } = result;
    if (!node) return result;
    const own = byNode.get(node.id) ?? [];
    if (node.alone) {
      const named = byName.get(node.alone.name)?.filter(({ table }) => table === node.alone?.table) ?? [];
      for (const failure of [...own, ...named].filter((one) => one.table !== table || one.name !== name)) {
        const to = datasetOfResult({ pipelineName }, table);
        moves.push({ from: failure.table, check: failure.name, node: node.id, to, name });
      }
      return result;
    }
    const named = namesWithManifest(result).flatMap((name) => byName.get(name) ?? []);
    const isOnlyOne = named.length === 1 && !names.has(`${name} (2)`);
    const failure = [...own, ...(isOnlyOne ? named : [])].find(({ table }) => table !== null);
    return failure ? { ...result, table: failure.table, name: failure.name } : result;
  });

  for (const [table, together] of groupBy(moves, ({ from }) => from))
    await moveOutcomes(tx, datasetOfResult({ pipelineName }, table), together);
  return joined;
}

/** Whether one of these passes answers a failure in an open incident. */
export async function answersOpenFailure(
  tx: Tx,
  pipelineName: string,
  passes: readonly ToolResult[],
): Promise<boolean> {
  const names = new Set(passes.map(({ name }) => name));
  return (await openFailures(tx, pipelineName)).some(({ name }) => names.has(name));
}
