import { expect, test } from "vitest";
import type { CreatedToken } from "@/lib/model/access/users";
import { db } from "@/lib/platform/db/client";
import { ROUTES } from "@/lib/server/api-routes";
import { testApi } from "@/lib/testing/api";
import { startReceiver } from "@/lib/testing/receiver";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();

async function scraper() {
  const { id, token } = await tidegate.api.post<CreatedToken>("/tokens", {
    name: "Prometheus",
    scope: "metrics",
  });
  return { id, ...testApi(tidegate.url, { authorization: `Bearer ${token}` }) };
}

test("a scrape has the quality figures and the backlogs, and no ratio where there is no data", async () => {
  const { api } = tidegate;
  const down = await startReceiver();
  await down.stop();
  await api.put("/destinations/pager", { channel: "webhook", url: down.url, kinds: ["incident"] });
  await api.put("/pipelines/shop", { name: "shop", owner: 'a "b"\\\n', tier: 1, freshness: "1h" });
  const result = (name: string, status: string, minutesAgo: number, now = Date.now()) => ({
    table: name,
    name,
    status,
    at: new Date(now - minutesAgo * 60_000).toISOString(),
  });
  const now = Date.now();
  for (const one of [
    result("a", "fail", 90, now),
    result("a", "pass", 80, now),
    result("b", "fail", 5),
    result("c", "pass", 5),
  ])
    await api.post("/pipelines/shop/audits", { results: [one] });
  await db().$executeRaw`SELECT graphile_worker.add_job('served_by_no_one')`;

  const { get } = await scraper();
  const text = await get<string>("/metrics");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'tidegate_check_pass_ratio{window="7d"} 0.5',
      'tidegate_pipeline_check_results{pipeline="shop",window="7d"} 4',
      'tidegate_pipeline_mttr_mean_seconds{pipeline="shop",window="7d"} 600',
      'tidegate_gate_keys{window="7d"} 0',
      "tidegate_incidents_open 1",
      'tidegate_pipeline_info{pipeline="shop",owner="a \\"b\\"\\\\\\n",tier="1",sample="false"} 1',
      'tidegate_pipeline_freshness_limit_seconds{pipeline="shop"} 3600',
      'tidegate_outbox_queued_alerts{destination="pager"} 2',
      'tidegate_queue_jobs{state="ready"} 1',
      "tidegate_ingest_backlog_events 0",
      expect.stringMatching(/^process_resident_memory_bytes \d+$/),
    ]),
  );
  expect(text).not.toContain("gate_pass_ratio");
  expect(await get("/metrics?window=1h")).toContain('tidegate_check_results{window="1h"} 2');
});

test("a metrics token can call nothing else, and nothing once it is revoked", async () => {
  const { id, call } = await scraper();
  const letIn: string[] = [];
  for (const [path, handlers] of Object.entries(ROUTES)) {
    for (const [method, handler] of Object.entries(handlers)) {
      if (typeof handler !== "function" || !("spec" in handler)) continue;
      const { status } = await call(method, path.replace("/api/v1", "").replace(/\[.+?\]/g, "1"));
      if (status !== 403) letIn.push(`${method} ${path}`);
    }
  }
  expect(letIn).toEqual(["GET /api/v1/metrics"]);
  expect((await call("POST", "/lineage", {})).status).toBe(403);
  await tidegate.api.call("DELETE", `/tokens/${id}`);
  expect((await call("GET", "/metrics")).status).toBe(401);
});
