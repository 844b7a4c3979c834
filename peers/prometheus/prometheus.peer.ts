import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import type { CreatedToken } from "@/lib/model/access/users";
import { startChild } from "@/lib/testing/child";
import { startReceiver } from "@/lib/testing/receiver";
import { withTidegate } from "@/lib/testing/tidegate";
import { condaPackage } from "../support/conda";

const OWNER = 'a "quoted" \\ owner\nof 注文';
const tidegate = withTidegate();

test("Prometheus scrapes with a metrics token, and answers queries on what it read", async () => {
  const { api } = tidegate;
  await api.put("/pipelines/shop", { name: "shop", owner: OWNER });
  const results = ["pass", "pass", "pass", "fail"].map((status, index) => ({
    name: `check_${index}`,
    status,
  }));
  await api.post("/pipelines/shop/audits", { results });
  const { token } = await api.post<CreatedToken>("/tokens", { name: "Prometheus", scope: "metrics" });

  const folder = await mkdtemp(join(tmpdir(), "tidegate-prometheus-"));
  const job = {
    job_name: "tidegate",
    scrape_interval: "2s",
    metrics_path: "/api/v1/metrics",
    params: { window: ["24h"] },
    authorization: { credentials_file: join(folder, "token") },
    static_configs: [{ targets: [new URL(tidegate.url).host] }],
  };
  await writeFile(join(folder, "token"), token);
  await writeFile(join(folder, "prometheus.yml"), stringify({ scrape_configs: [job] }));
  // Prometheus does not say which port it took, so it gets one that has just been given up.
  const placeholder = await startReceiver();
  await placeholder.stop();
  const address = new URL(placeholder.url).host;
  const prometheus = startChild(join(await condaPackage("prometheus=2.34"), "bin", "prometheus"), [
    `--config.file=${join(folder, "prometheus.yml")}`,
    `--storage.tsdb.path=${join(folder, "data")}`,
    `--web.listen-address=${address}`,
  ]);
  onTestFinished(async () => {
    await prometheus.signal("SIGTERM");
    await rm(folder, { recursive: true });
  });
  await prometheus.waitFor(/Server is ready/);

  async function ask(query: string) {
    const reply = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
    return (await reply.json()).data.result;
  }
  await expect
    .poll(() => ask("up"), { timeout: 60_000 })
    .toMatchObject([{ value: [expect.any(Number), "1"] }]);
  expect(
    await ask("tidegate_pipeline_check_pass_ratio * on (pipeline) group_left (owner) tidegate_pipeline_info"),
  ).toMatchObject([
    { metric: { pipeline: "shop", owner: OWNER, window: "24h" }, value: [expect.any(Number), "0.75"] },
  ]);
  expect(await ask("process_resident_memory_bytes > 0")).toHaveLength(1);
});
