import { existsSync } from "node:fs";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import type { NodeDetails } from "@/lib/model/lineage/details";
import type { PublishSummary, PublishView } from "@/lib/model/publishes/publish";
import { withWarehouse } from "@/lib/testing/gate";
import { createPipelineToken } from "@/lib/testing/people";
import { withTidegate } from "@/lib/testing/tidegate";
import { expectCleanIngest, runsOf } from "../support/openlineage";
import { type Ended, expectGatedRuns, PATIENCE, prepareExample } from "../support/orchestrated";
import { scratchFolder } from "../support/services";
import { type AirflowApi, EXAMPLE, startAirflow } from "./start";

type Task = { task_id: string; state: string; try_number: number };

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

function dagRun(airflow: AirflowApi, dag: string, id: string) {
  const route = `/dags/${dag}/dagRuns/${id}`;
  const task = (name: string) => airflow<Task>(`${route}/taskInstances/${name}`);
  let isTriggered = false;
  return {
    task,
    links: (name: string) => airflow(`${route}/taskInstances/${name}/links`),
    /** Triggers it, or clears it once it exists. The log is that of each task's last try. */
    async run(): Promise<Ended> {
      if (isTriggered) await airflow(`${route}/clear`, { dry_run: false });
      else await airflow(`/dags/${dag}/dagRuns`, { dag_run_id: id, logical_date: null });
      isTriggered = true;
      const hasEnded = async () => /success|failed/.exec((await airflow<{ state: string }>(route)).state);
      const [state] = await vi.waitUntil(hasEnded, PATIENCE);
      const { task_instances } = await airflow<{ task_instances: Task[] }>(`${route}/taskInstances`);
      const logs = task_instances
        .filter(({ try_number }) => try_number > 0)
        .map(({ task_id, try_number }) => airflow(`${route}/taskInstances/${task_id}/logs/${try_number}`));
      return { succeeded: state === "success", log: JSON.stringify(await Promise.all(logs)) };
    },
  };
}

/** The example's DAG is named after its pipeline, and its runs after their publish. */
async function expectLineage(live: PublishView): Promise<void> {
  const { api } = tidegate;
  const decided = async () => (await runsOf(api, "namespace=default&job=orders.decision"))[0];
  await expect.poll(decided, PATIENCE).toMatchObject({ state: "completed" });
  await expectCleanIngest(api);
  const job = await api.get<NodeDetails>("/graph/node?type=job&namespace=default&name=orders.write");
  expect.soft(job.tags).toEqual(expect.arrayContaining(["sales", "tidegate", "tier=1"]));
  const run = JSON.stringify(
    await api.get(`/run?namespace=default&job=orders.decision&runId=${(await decided())?.runId}`),
  );
  expect.soft(run).toContain("tidegate.publish");
  expect.soft(run).toContain(live.id);
  const written = (await runsOf(api)).flatMap(({ publishes }) => publishes.map(({ id }) => id));
  expect.soft(written).toContain(live.id);
}

/** A command writes to an external store. A person rejects one run, and another DAG swaps in the next. */
async function expectOtherOperators(airflow: AirflowApi, lake: string): Promise<void> {
  const { api } = tidegate;
  const pending = async () => {
    const list = () => api.get<Page<PublishSummary>>("/pipelines/files/publishes?state=pending");
    return vi.waitUntil(async () => (await list()).items[0], PATIENCE);
  };

  const refused = dagRun(airflow, "command", "refused");
  const rejecting = refused.run();
  await api.post(`/publishes/${(await pending()).id}/reject`, { reason: "wrong day" });
  expect(await rejecting).toEqual({ succeeded: false, log: expect.stringContaining("Rejected: wrong day") });
  expect(await refused.task("decision")).toMatchObject({ state: "failed", try_number: 1 });

  const approving = dagRun(airflow, "command", "accepted").run();
  const { id, key, evidence } = await pending();
  expect(key).toBe("command/write/accepted");
  await api.post(`/publishes/${id}/approve`, { evidence });
  for (const { succeeded, log } of [await dagRun(airflow, "swap", "once").run(), await approving])
    expect(succeeded, log).toBe(true);
  expect(await readFile(join(lake, "live"), "utf8")).toBe("accepted\n");
  expect(await api.get("/pipelines/files/watermarks")).toMatchObject({ values: { at: 7 } });
}

/** The command exits with 0 when it is stopped, and must not be submitted for that. */
async function expectStopToAbandon(airflow: AirflowApi, lake: string): Promise<void> {
  const running = dagRun(airflow, "stopped", "once").run();
  await expect.poll(() => existsSync(join(lake, "began")), PATIENCE).toBe(true);
  await airflow("/dags/stopped/dagRuns/once", { state: "failed" }, "PATCH");
  await running;
  await expect.poll(() => existsSync(join(lake, "ended")), { timeout: 90_000 }).toBe(true);
  expect(await tidegate.api.get("/pipelines/files/publishes?key=stopped/write/once")).toMatchObject({
    items: [{ state: "abandoned", reason: "Airflow stopped the task." }],
  });
}

test("gated DAGs are blocked, retried, approved and rejected, and hold no worker meanwhile", {
  timeout: 900_000,
}, async () => {
  const { api, url } = tidegate;
  const example = await prepareExample(tidegate, gate.warehouse, EXAMPLE, "dags/pipelines/orders.yml");
  await api.put("/stores/lake", { kind: "external" });
  await api.put("/pipelines/files", {
    name: "files",
    store: "lake",
    target: "live",
    watermarks: { at: "number" },
  });
  const [dags, lake] = [await scratchFolder("dags"), await scratchFolder("lake")];
  await cp(join(EXAMPLE, "dags"), dags, { recursive: true });
  await cp(join(import.meta.dirname, "gate-dags"), dags, { recursive: true });
  const { token } = await createPipelineToken(url, ["files"], "files");
  const airflow = await startAirflow(dags, {
    PYTHONPATH: example.PYTHONPATH,
    DO_NOT_TRACK: "1",
    LAKE: lake,
    OPENLINEAGE_URL: url,
    OPENLINEAGE_API_KEY: example.TIDEGATE_TOKEN,
    AIRFLOW_CONN_WAREHOUSE: example.WAREHOUSE_URL,
    AIRFLOW_CONN_TIDEGATE: JSON.stringify({ conn_type: "http", host: url, password: example.TIDEGATE_TOKEN }),
    AIRFLOW_CONN_FILES: url.replace("//", `//:${token}@`),
  });

  const orders = dagRun(airflow, "orders", "monday");
  const live = await expectGatedRuns(tidegate, gate.warehouse, {
    async run() {
      const ended = await orders.run();
      expect(ended.log).not.toContain(example.TIDEGATE_TOKEN);
      return ended;
    },
    async whilePending({ url: review }) {
      await expect
        .poll(() => orders.task("decision"), PATIENCE)
        .toMatchObject({ state: "up_for_reschedule" });
      expect
        .soft(await orders.links("write"))
        .toMatchObject({ extra_links: { "Review in Tidegate": review } });
      expect.soft(await airflow("/assets/events")).toMatchObject({ total_entries: 0 });
    },
  });
  expect(live.key).toBe("monday");
  expect.soft(await airflow("/dags/orders")).toMatchObject({ owners: ["data-sales"] });
  expect.soft(JSON.stringify(await airflow("/assets/events"))).toContain("tidegate.orders");
  await expectLineage(live);
  await expectOtherOperators(airflow, lake);
  await expectStopToAbandon(airflow, lake);
});
