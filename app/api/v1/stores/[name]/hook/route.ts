import { z } from "zod";
import { publicRoute } from "@/lib/access/public-route";
import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { validate } from "@/lib/platform/validate";
import { answerHook, hookFile } from "@/lib/publishes/hook";
import { HookFile } from "@/lib/stores/views";

export const GET = route(
  {
    summary: "Give the file that makes a store call its hook",
    role: "viewer",
    params: Named,
    returns: HookFile,
  },
  ({ params }) => hookFile(params.name),
);

export const POST = publicRoute(
  {
    summary: "Tell a store, which sends its hook's secret, whether it may change a target",
    returns: z.object({ allowed: z.literal(true) }),
  },
  async ({ path, request }) => {
    await answerHook(validate(Named, path, "The path").name, request);
    return { allowed: true } as const;
  },
);
