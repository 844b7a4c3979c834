import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const prisma = createRequire(import.meta.url).resolve("prisma/build/index.js");

// Generating never runs the native schema engine, and naming any executable stops its download.
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
const { status } = spawnSync(process.execPath, [prisma, "generate", "--no-hints"], { stdio: "inherit", env });
process.exit(status ?? 1);
