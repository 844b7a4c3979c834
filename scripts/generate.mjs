import "./steps/node-version.mjs";
import { prismaClient } from "./steps/build.mjs";
import { dependencies } from "./steps/dependencies.mjs";
import { ensure, fail } from "./steps/step.mjs";

for (const step of [dependencies, prismaClient]) await ensure(step).catch(fail);
