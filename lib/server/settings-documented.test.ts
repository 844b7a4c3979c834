import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/lib/platform/paths";

/** The system's own, npm's and the test runners'. */
const NOT_OURS = /^(PATH|NODE_ENV|CI|npm_.*|VITEST|TEST_WORKER_INDEX)$/;
const READ = /\benv(?:\.|\[")([A-Z][A-Z0-9_]*[A-Z0-9])\b|"(TIDEGATE_[A-Z0-9_]*[A-Z0-9])"/g;

function textOf(folder, wanted) {
  return readdirSync(join(packageRoot(), folder), { recursive: true })
    .filter((file) => wanted.test(file) && !/\.test\.|^generated|fixtures/.test(file))
    .map((file) => readFileSync(join(packageRoot(), folder, file), "utf8"))
    .join("\n");
}

test("every environment variable that the code reads is in the docs", () => {
  const code = ["app", "lib", "scripts"].map((folder) => textOf(folder, /\.(tsx?|mjs)$/)).join("\n");
  const read = new Set([...code.matchAll(READ)].map(([, property, quoted]) => property ?? quoted));
  const documented = new Set(textOf("docs", /\.md$/).match(/\w+/g));
  expect([...read]).toEqual(expect.arrayContaining(["PORT", "TIDEGATE_SECRET"]));
  expect([...read].filter((name) => !documented.has(name) && !NOT_OURS.test(name))).toEqual([]);
});
