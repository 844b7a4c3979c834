import { prismaClient } from "./steps/build.mjs";
import { ensure, fail } from "./steps/step.mjs";

await ensure(prismaClient).catch(fail);
