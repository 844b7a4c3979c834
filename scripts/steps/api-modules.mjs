import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./step.mjs";

const OUTPUT = join(root, "lib/generated/api-modules.ts");

/** @type {(folder: string, wanted: RegExp) => string[]} */
const listModules = (folder, wanted) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
    .filter((path) => wanted.test(path))
    .sort();

/**
 * A module that imports every route file, for the router, and the model, whose schemas name the OpenAPI components.
 * @type {import("./step.mjs").Step}
 */
export const apiModules = {
  doing: "Listing the API's routes",
  sources: ["app/api", "lib/model", "scripts/steps/api-modules.mjs"],
  stamp: "lib/generated/.api-sources",
  async run() {
    const routes = listModules("app/api", /\/route\.ts$/);
    const model = listModules("lib/model", /(?<!\.test)\.ts$/);
    const lines = [
      ...routes.map((path, n) => `import * as route${n} from "@/${path}";`),
      ...model.map((path, n) => `import * as model${n} from "@/${path}";`),
      `export const ROUTE_FILES = {${routes.map((path, n) => `"${dirname(path).slice("app".length)}": route${n}`)}};`,
      `export const MODEL_FILES = [${model.map((_, n) => `model${n}`)}];`,
    ];
    mkdirSync(dirname(OUTPUT), { recursive: true });
    writeFileSync(OUTPUT, lines.join("\n"));
  },
};
