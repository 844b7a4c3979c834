import { join } from "node:path";
import { expect, test } from "vitest";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import { PYTHON_CLIENT } from "../support/orchestrated";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";
import { scratchFolder } from "../support/services";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

test("the Python client installs by path, and passes its tests against a real server", async () => {
  const python = join(await pythonTools(join(import.meta.dirname, "requirements.txt")), "python");
  const installed = await scratchFolder("python");
  await tidegate.api.put("/stores/lake", { kind: "external" });
  const env = {
    PYTHONPATH: installed,
    TEST_TIDEGATE_URL: tidegate.url,
    TEST_ADMIN_TOKEN: ADMIN_TOKEN,
    TEST_WAREHOUSE_URL: gate.warehouse.writer.url,
  };
  for (const args of [
    ["pip", "install", "--no-index", "--no-build-isolation", "--target", installed, PYTHON_CLIENT],
    ["pytest", "-q", "-p", "no:cacheprovider", join(PYTHON_CLIENT, "tests")],
  ]) {
    const { code, output } = await runProgram(python, ["-m", ...args], { env });
    expect(code, output).toBe(0);
    console.log(output.trim().split("\n").at(-1));
  }
});
