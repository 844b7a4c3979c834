import { isDeepStrictEqual } from "node:util";
import type { Pipeline } from "@/lib/generated/prisma/client";
import { conflict } from "@/lib/model/common/errors";
import { type Page, type PageQuery, toPage } from "@/lib/model/common/paging";
import type { Definition } from "@/lib/model/pipelines/definition";
import type { RevisionView } from "@/lib/model/pipelines/editing";
import { formatDefinition } from "@/lib/model/pipelines/format";
import { db, type Tx } from "@/lib/platform/db/client";
import { definitionOf, findPipeline } from "./pipelines";

/** Newest first. */
export async function listRevisions(
  pipelineName: string,
  { cursor, limit }: PageQuery,
): Promise<Page<RevisionView>> {
  const { revision: newest } = await findPipeline(db(), pipelineName);
  const rows = await db().pipelineRevision.findMany({
    where: { pipelineName, revision: { lt: Math.min(Number(cursor ?? Infinity), newest + 1) } },
    orderBy: { revision: "desc" },
    take: limit + 1,
  });
  const texts = rows.map((row) => formatDefinition(definitionOf(row)));
  const views = rows.map(({ revision, author, createdAt }, at) => ({
    revision,
    author,
    createdAt: createdAt.toISOString(),
    yaml: texts[at] ?? "",
    previousYaml: texts[at + 1] ?? "",
  }));
  return toPage(views, limit, ({ revision }) => String(revision));
}

/** Refuses a change that would overwrite a revision its author never saw. The caller holds the pipeline's lock. */
export async function refuseIfOvertaken(
  tx: Tx,
  definition: Definition,
  current: Pipeline | null,
  basedOn: number,
): Promise<void> {
  if ((current?.revision ?? 0) === basedOn) return;
  const { name } = definition;
  if (!current) throw conflict("revision_conflict", `\`${name}\` was deleted after you began to edit it.`);
  // A repeat of a save that got through overwrites nothing.
  if (isDeepStrictEqual(definitionOf(current), definition)) return;
  if (basedOn === 0) throw conflict("revision_conflict", `A pipeline named \`${name}\` exists already.`);
  const { revision, author } = await tx.pipelineRevision.findUniqueOrThrow({
    where: { pipelineName_revision: { pipelineName: name, revision: current.revision } },
  });
  throw conflict(
    "revision_conflict",
    `${author} saved revision ${revision} of \`${name}\`, and your change is based on revision ${basedOn}. Look at theirs before you replace it.`,
  );
}
