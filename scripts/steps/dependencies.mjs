import { existsSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./step.mjs";

// Nothing here needs an install script, and Prisma's would download an engine that is never used.
const OPTIONS = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
// Inside `npm pack --dry-run` or `npm install --global`, that option would be inherited.
const HERE_AND_FOR_REAL = ["--no-dry-run", "--no-global"];

/** @type {import("./step.mjs").Step} */
export const dependencies = {
  doing: "Installing dependencies",
  sources: ["package-lock.json"],
  stamp: "node_modules/.sources",
  run() {
    // `npm ci` would first throw away what is installed.
    const command = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
    return run("npm", [...command, ...OPTIONS, ...HERE_AND_FOR_REAL], { quiet: true });
  },
};
