import "./generate.mjs";
import { fail } from "./steps/step.mjs";

const { register } = await import("tsx/esm/api");
register();
await import(new URL("./run-dev.ts", import.meta.url).href).catch(fail);
