import "./build.mjs";
import { fail } from "./steps/step.mjs";

const { register } = await import("tsx/esm/api");
register();
await import(new URL("../bench/main.ts", import.meta.url).href).catch(fail);
