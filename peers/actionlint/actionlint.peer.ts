import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { condaPackage } from "../support/conda";

const run = promisify(execFile);

test("the CI example passes actionlint and ShellCheck", async () => {
  const actionlint = join(await condaPackage("actionlint=1.7"), "bin", "actionlint");
  const shellcheck = join(await condaPackage("shellcheck"), "bin", "shellcheck");
  const clean = { stdout: "", stderr: "" };
  expect(await run(actionlint, ["-shellcheck", shellcheck, "examples/ci/workflow.yml"])).toMatchObject(clean);
  expect(await run(shellcheck, ["examples/ci/check.sh"])).toMatchObject(clean);
});
