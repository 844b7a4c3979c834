import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { packageRoot } from "@/lib/platform/paths";
import { quietPort } from "@/lib/testing/ports";
import { PATIENCE } from "../support/orchestrated";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";
import { scratchFolder, startService } from "../support/services";

export const EXAMPLE = join(packageRoot(), "examples", "airflow");

/** Calls Airflow's REST API: by default with a POST if there is a body. */
export type AirflowApi = <Body>(path: string, body?: object, method?: string) => Promise<Body>;

/** Runs Airflow's API server and scheduler on these DAGs, until the test ends. */
export async function startAirflow(dags: string, settings: Record<string, string>): Promise<AirflowApi> {
  const bin = await pythonTools(join(EXAMPLE, "requirements.txt"));
  const port = await quietPort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    ...settings,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    AIRFLOW_HOME: await scratchFolder("airflow"),
    AIRFLOW__API__BASE_URL: url,
    AIRFLOW__CORE__DAGS_FOLDER: dags,
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false",
    AIRFLOW__CORE__LOAD_EXAMPLES: "false",
    AIRFLOW__CORE__PARALLELISM: "2",
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "true",
    // The provider drops an event that takes it 10 s to make, as it can on a busy machine.
    AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT: "90",
  };
  const airflow = async (...args: string[]) => {
    const { code, output } = await runProgram("airflow", args, { env });
    expect(code, output).toBe(0);
  };
  await airflow("db", "migrate");
  startService(
    "airflow",
    ["api-server", "--host", "127.0.0.1", "--port", String(port), "--workers", "1"],
    env,
  );
  await airflow("dags", "reserialize");
  await expect.poll(async () => (await fetch(`${url}/api/v2/monitor/health`)).status, PATIENCE).toBe(200);
  startService("airflow", ["scheduler", "--skip-serve-logs"], env);

  const { access_token } = await (await fetch(`${url}/auth/token`)).json();
  return async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(`${url}/api/v2${path}`, {
      method,
      headers: { authorization: `Bearer ${access_token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
}
