// npm's `prepare`: it runs for `npm pack`, for an install from git, and for `npm install` in a clone.
import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fail, root } from "./steps/step.mjs";

/** `npm install` or `npx tidegate` in a clone needs no build: `npm start` makes one when it is due. */
function isUsedInPlace() {
  const { npm_command = "", npm_config_local_prefix: project, npm_config_global } = process.env;
  if (!["install", "ci", "exec"].includes(npm_command) || !project || npm_config_global) return false;
  return realpathSync(project) === realpathSync(root);
}

/** npm leaves links out of a package, whose pages would then load while its routes fail. */
function refuseLinks() {
  const entries = readdirSync(join(root, ".next"), { recursive: true, withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => name);
  if (links.length === 0) return;
  fail(`The build links to ${links.join(", ")}. Add each to transpilePackages in next.config.mjs.`);
}

if (!isUsedInPlace()) {
  await import("./build.mjs");
  refuseLinks();
}
