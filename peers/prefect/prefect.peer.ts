import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/lib/platform/paths";
import { withWarehouse } from "@/lib/testing/gate";
import { quietPort } from "@/lib/testing/ports";
import { withTidegate } from "@/lib/testing/tidegate";
import { expectGatedRuns, PATIENCE, prepareExample } from "../support/orchestrated";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";
import { scratchFolder, startService } from "../support/services";

const EXAMPLE = join(packageRoot(), "examples", "prefect");

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

test("a flow is blocked, retried and approved, and links to its review", { timeout: 900_000 }, async () => {
  const bin = await pythonTools(join(EXAMPLE, "requirements.txt"));
  const port = String(await quietPort());
  const prefect = `http://127.0.0.1:${port}/api`;
  const env = {
    ...(await prepareExample(tidegate, gate.warehouse, EXAMPLE)),
    PREFECT_HOME: await scratchFolder("prefect"),
    PREFECT_API_URL: prefect,
    PREFECT_SERVER_ANALYTICS_ENABLED: "false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false",
  };
  startService(
    join(bin, "prefect"),
    ["server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"],
    env,
  );
  await expect.poll(async () => (await fetch(`${prefect}/health`)).status, PATIENCE).toBe(200);

  const live = await expectGatedRuns(tidegate, gate.warehouse, {
    async run() {
      const { code, output } = await runProgram(join(bin, "python"), ["flow.py", "monday"], {
        cwd: EXAMPLE,
        env,
      });
      expect(output).not.toContain(env.TIDEGATE_TOKEN);
      return { succeeded: code === 0, log: output };
    },
  });

  expect(live.key).toBe("monday");
  const artifacts = await fetch(`${prefect}/artifacts/filter`, { method: "POST" });
  expect(await artifacts.text()).toContain(live.url);
});
