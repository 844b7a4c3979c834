import { z } from "zod";
import { publicRoute } from "@/lib/access/public-route";
import { route } from "@/lib/access/route";
import { validate } from "@/lib/model/common/validate";
import { Named } from "@/lib/model/pipelines/definition";
import { HookFile } from "@/lib/model/stores/store";
import { answerHook, hookFile } from "@/lib/publishes/operations/hook";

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
