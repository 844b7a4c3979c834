import "./steps/node-version.mjs";
import { apiModules } from "./steps/api-modules.mjs";
import { prismaClient } from "./steps/build.mjs";
import { dependencies } from "./steps/dependencies.mjs";
import { ensure, fail } from "./steps/step.mjs";

for (const step of [dependencies, prismaClient, apiModules]) await ensure(step).catch(fail);
