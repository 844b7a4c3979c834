import { command, dashboard, prismaClient } from "./steps/build.mjs";
import { ensure, fail } from "./steps/step.mjs";

for (const step of [prismaClient, command, dashboard]) await ensure(step).catch(fail);
