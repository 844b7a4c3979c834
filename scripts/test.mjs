import "./steps/node-version.mjs";
import { prismaClient } from "./steps/build.mjs";
import { dependencies } from "./steps/dependencies.mjs";
import { ensure, fail } from "./steps/step.mjs";

for (const step of [dependencies, prismaClient]) await ensure(step).catch(fail);

// The rest is TypeScript, which can be loaded only now that the dependencies are there.
const { register } = await import("tsx/esm/api");
register();
await import(new URL("./run-tests.ts", import.meta.url).href).catch(fail);
