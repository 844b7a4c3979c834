import { buffer } from "node:stream/consumers";
import { parse } from "yaml";
import { z } from "zod";
import { decodeText } from "@/lib/model/common/text";
import type { HookFile } from "@/lib/model/stores/store";
import type { Lakefs } from "./api";
import { ACTIONS } from "./names";

const SECRET_VARIABLE = "LAKEFSACTION_TIDEGATE_SECRET";
const MAX_ACTION_BYTES = 1024 * 1024;

export function actionFile(url: string, targets: string[]): HookFile {
  const branches = `{ branches: ${JSON.stringify(targets.length > 0 ? targets : ["main"])} }`;
  const content = `name: Tidegate
on:
  pre-merge: ${branches}
  pre-revert: ${branches}
  pre-cherry-pick: ${branches}
hooks:
  - id: gate
    type: webhook
    properties:
      url: ${JSON.stringify(url)}
      timeout: 5m
      headers:
        Authorization: "Bearer {{ ENV.${SECRET_VARIABLE} }}"
`;
  return { path: `${ACTIONS}tidegate.yaml`, content };
}

const Action = z.object({
  on: z.object({ "pre-merge": z.object({ branches: z.array(z.coerce.string()).nullish() }).nullable() }),
  hooks: z.array(
    z.object({
      type: z.string(),
      if: z.unknown().optional(),
      properties: z.object({ url: z.string().optional() }),
    }),
  ),
});

/** Only `*` and `?`. A pattern that needs more matches nothing, which errs on the safe side. */
const matches = (pattern: string, branch: string): boolean =>
  /^[-\w*?]+$/.test(pattern) &&
  new RegExp(`^${pattern.replace(/\*+/g, ".*").replaceAll("?", ".")}$`).test(branch);

/** Whether an action file has lakeFS ask Tidegate before every merge into a branch. */
export function guards(file: Uint8Array, target: string): boolean {
  try {
    const { on, hooks } = Action.parse(parse(decodeText(file, "The action file"), { logLevel: "error" }));
    const branches = on["pre-merge"]?.branches ?? [];
    return (
      (branches.length === 0 || branches.some((pattern) => matches(pattern, target))) &&
      hooks.some(
        (hook) =>
          hook.type === "webhook" && !hook.if && /\/stores\/[^/]+\/hook$/.test(hook.properties.url ?? ""),
      )
    );
  } catch {
    return false;
  }
}

/** A store that declares the hook promises a compare-and-swap, and must not merge without it. */
export async function whyUnhooked(lake: Lakefs, target: string, head: string): Promise<string | undefined> {
  for await (const { path, size_bytes } of lake.objects(head, { prefix: ACTIONS, delimiter: "/" })) {
    if (size_bytes === 0 || size_bytes > MAX_ACTION_BYTES) continue;
    if (guards(await buffer(lake.read(head, path)), target)) return undefined;
  }
  return `No file in \`${ACTIONS}\` of \`${target}\` calls Tidegate before a merge into it. Commit the action file that Settings gives for this store, or turn its hook off.`;
}
