import { existsSync } from "node:fs";

// An installed package comes built, and with neither its sources nor the steps that build them.
if (existsSync(new URL("../lib/cli/main.ts", import.meta.url))) await import("./prepare-clone.mjs");
await import(new URL("../dist/main.js", import.meta.url).href);
