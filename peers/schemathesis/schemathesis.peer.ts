import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packageRoot } from "@/lib/platform/paths";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { quietPort } from "@/lib/testing/ports";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";

const HERE = join(packageRoot(), "peers", "schemathesis");
const CHECKS =
  "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

let tidegate: TidegateProcess;
let bin: string;
let cwd: string;

beforeAll(async () => {
  bin = await pythonTools(join(HERE, "requirements.txt"));
  cwd = await mkdtemp(join(tmpdir(), "tidegate-schemathesis-"));
  const build = await runProgram(process.execPath, ["scripts/build.mjs"], { cwd: packageRoot() });
  expect(build.code, build.output).toBe(0);
  const env = {
    PORT: String(await quietPort()),
    NODE_OPTIONS: `--import=${pathToFileURL(join(HERE, "only-postgres.mjs"))}`,
  };
  tidegate = await spawnTidegate({ built: true, args: ["--demo"], env });
});

afterAll(async () => {
  await tidegate?.api.call("DELETE", "/sample");
  await tidegate?.stop();
  if (cwd) await rm(cwd, { recursive: true });
});

async function fuzz(config: string): Promise<void> {
  await writeFile(join(cwd, "openapi.json"), JSON.stringify(await tidegate.api.get("/openapi.json")));
  await writeFile(join(cwd, "schemathesis.toml"), config);
  const { code, output } = await runProgram(
    join(bin, "schemathesis"),
    [
      ...["run", "openapi.json", "--url", tidegate.url, "--header", `Authorization: Bearer ${ADMIN_TOKEN}`],
      ...["--checks", CHECKS, "--phases", "coverage,fuzzing", "--seed", "1", "--no-color"],
      ...["--max-examples", process.env.SCHEMATHESIS_EXAMPLES ?? "20", "--suppress-health-check", "all"],
      // It would take away the data that makes the other replies worth checking.
      ...["--exclude-operation-id", "deleteSample"],
    ],
    { cwd },
  );
  console.log(output.slice(output.lastIndexOf("SUMMARY")));
  expect(code, output + tidegate.output().slice(-20_000)).toBe(0);
}

describe("Schemathesis finds no server error, and no reply that breaks the document", {
  timeout: 1_800_000,
}, () => {
  test("on the sample's own pipeline, publish and incident", async () => {
    const first = async (list: string) =>
      (await tidegate.api.get<{ items: Record<string, string>[] }>(list)).items[0] ?? {};
    const publish = await first("/publishes?state=blocked");
    const fixed = [
      ["publishes", "id", publish.id],
      ["pipelines", "name", publish.pipeline],
      ["incidents", "id", (await first("/incidents")).id],
    ];
    const sections = fixed.map(
      ([list, name, value]) =>
        `[[operations]]\ninclude-path-regex = "^/api/v1/${list}/"\nparameters = { "path.${name}" = "${value}" }\n`,
    );
    await fuzz(sections.join("\n"));
  });

  test("on made-up names", () => fuzz(""));
});
