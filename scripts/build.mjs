import "./generate.mjs";
import { command, dashboard } from "./steps/build.mjs";
import { ensure, fail } from "./steps/step.mjs";

for (const step of [command, dashboard]) await ensure(step).catch(fail);
