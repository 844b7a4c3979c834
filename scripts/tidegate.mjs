#!/usr/bin/env node
import { command, dashboard, prismaClient } from "./steps/build.mjs";
import { ensure, fail } from "./steps/step.mjs";

const steps = [prismaClient, command, ...(process.argv[2] === "serve" ? [dashboard] : [])];
for (const step of steps) await ensure(step).catch(fail);
await import(new URL("../dist/main.js", import.meta.url).href);
