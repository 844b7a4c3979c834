import "./generate.mjs";
import { fail } from "./steps/step.mjs";

// The rest is TypeScript, which can be loaded only now that the dependencies are there.
const { register } = await import("tsx/esm/api");
register();
await import(new URL("./run-tests.ts", import.meta.url).href).catch(fail);
