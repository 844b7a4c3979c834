import { logAction } from "@/lib/access/action-log";
import { bears } from "@/lib/access/authenticate";
import { readJson } from "@/lib/access/route";
import { SYSTEM } from "@/lib/model/access/actor";
import { AppError, messageOf, notFound, unauthenticated } from "@/lib/model/common/errors";
import type { HookFile } from "@/lib/model/stores/store";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db/client";
import type { HookCall } from "@/lib/stores/store";
import { loadStore } from "@/lib/stores/stores";
import { requestOf, unsettledOperation } from "./claim";

// A store that asks before it changes a target is told yes for one thing: the operation under way.

export async function hookFile(storeName: string): Promise<HookFile> {
  const { hook } = await loadStore(storeName);
  if (!hook) throw notFound(`Store \`${storeName}\` has no hook, or has it turned off.`);
  const pipelines = await db().pipeline.findMany({
    where: { storeName },
    distinct: "target",
    orderBy: { target: "asc" },
  });
  const targets = pipelines.flatMap(({ target }) => target ?? []);
  return hook.file(`${config.publicUrl}/api/v1/stores/${storeName}/hook`, targets);
}

/** Tells whoever tried it where their change stands, and what to do instead. */
async function explain(storeName: string, { action, target, source }: HookCall): Promise<string> {
  if (!(await db().pipeline.count({ where: { storeName, target } })))
    return `\`${target}\` is the target of no pipeline of store \`${storeName}\`. Take it out of the hook's branches.`;
  const refusal = `Only Tidegate changes \`${target}\`.`;
  if (!source) return `${refusal} In place of this ${action}, publish or roll back at ${config.publicUrl}`;
  const publish = await db().publish.findFirst({
    where: {
      storeName,
      target,
      OR: [{ branch: source.branch }, { version: { path: ["id"], equals: source.version } }],
    },
    orderBy: { seq: "desc" },
  });
  if (!publish) return `${refusal} No publish has \`${source.branch}\`: open one with it as its \`branch\`.`;
  const { id, key, pipelineName, state } = publish;
  return `${refusal} This is \`${key}\` of \`${pipelineName}\`, which is ${state.replace("_", " ")}: ${config.publicUrl}/publishes/${id}`;
}

async function whyRefused(storeName: string, call: HookCall): Promise<string | undefined> {
  const holder = await unsettledOperation(db(), { storeName, target: call.target });
  if (!holder?.sent || holder.id !== call.operationId) return explain(storeName, call);
  return call
    .objection(requestOf(holder))
    .catch((error: unknown) => `Tidegate could not examine the ${call.action}: ${messageOf(error)}.`);
}

/** Throws 412, with the reason, unless the store may go ahead. */
export async function answerHook(storeName: string, request: Request): Promise<void> {
  // A store that does not exist gets the same answer as a wrong secret.
  const { hook } = (await db().store.count({ where: { name: storeName } })) ? await loadStore(storeName) : {};
  if (!bears(request.headers.get("authorization"), hook?.secret) || !hook)
    throw unauthenticated(`This is not the hook secret of store \`${storeName}\`, or its hook is off.`);

  const call = hook.read(await readJson(request));
  const reason = call && (await whyRefused(storeName, call));
  if (!call || !reason) return;
  const note = `A ${call.action} by \`${call.by}\` was refused. ${reason}`;
  await logAction(db(), SYSTEM, { action: "store.refuse_change", subjectId: storeName, details: { note } });
  throw new AppError(412, "not_cleared", reason);
}
