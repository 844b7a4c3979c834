import { dataset, runEvent } from "@/lib/testing/lineage";
import { expect, test } from "./harness/test";

const under = (dag: string) => ({
  run: { runId: "r", facets: { parent: { run: { runId: "r" }, job: { namespace: "jobs", name: dag } } } },
});

test("a person expands, collapses and reads a hub, and the address keeps each view", async ({
  page,
  api,
}) => {
  await api.post("/lineage/batch", [
    runEvent("extract", ["source"], ["raw"], under("nightly")),
    runEvent("clean", ["raw"], ["orders"], under("nightly")),
    ...Array.from({ length: 60 }, (_, index) => runEvent(`tenant_${index}`, ["orders"], [])),
  ]);
  await expect.poll(() => api.get("/stats")).toMatchObject({ jobs: 62 });
  const nodes = page.locator(".react-flow__node");
  const node = (name: string) => page.locator(`.react-flow__node[aria-label="${name}"]`);

  await page.goto("/lineage?type=dataset&namespace=warehouse&name=orders&depth=1");
  await expect(nodes).toHaveCount(4);
  const before = await node("dataset raw").boundingBox();
  await page.getByRole("button", { name: "Show 1 more writer of raw" }).click();
  await expect(nodes).toHaveCount(6);
  await expect.poll(async () => (await node("dataset raw").boundingBox())?.x).toBeCloseTo(before?.x ?? 0, 0);

  await page.getByLabel("Collapse", { exact: true }).selectOption("dag");
  await node("nightly").click();
  await page.reload();
  await expect(node("nightly")).toContainText("1 dataset and 2 jobs");
  await expect(nodes).toHaveCount(4);
  await page.getByRole("button", { name: "Show what is inside" }).click();
  await expect(nodes).toHaveCount(6);
  await page.getByRole("button", { name: "Collapse its DAG" }).click();
  await expect(nodes).toHaveCount(4);

  await page.getByRole("button", { name: "Close the panel" }).click();
  await node("60 readers").click();
  await page.getByLabel("Filter the readers").fill("T_5");
  await expect(page.getByRole("complementary").getByRole("listitem")).toHaveCount(11);

  await page.getByRole("button", { name: "Time window" }).click();
  await page.getByLabel("Until").fill("2026-01-01T00:00");
  await page.getByRole("button", { name: "Show", exact: true }).click();
  await expect(nodes).toHaveCount(1);
  await page.getByRole("button", { name: "Back to now" }).click();
  await expect(nodes).toHaveCount(4);
});

test("a person finds a job with Ctrl-K, and closes the gap that it leaves with an edge by hand", async ({
  page,
  api,
}) => {
  await api.post("/lineage/batch", [runEvent("Выгрузка", [], []), runEvent("load", [], [dataset("orders")])]);
  await page.goto("/lineage");
  await expect(page.locator(".react-flow__node").filter({ hasText: "Выгрузка" })).toContainText(
    "No datasets",
  );

  await page.keyboard.press("Control+k");
  await page.getByPlaceholder("Any part of a name").fill("ГРУЗ");
  await page.keyboard.press("Enter");
  await expect(page.locator(".react-flow__node")).toHaveCount(1);
  await page.locator(".react-flow__node").click();
  await expect(page.getByRole("complementary")).toContainText("Incompletely instrumented");

  await page.getByRole("button", { name: "Add an input" }).click();
  await page.getByRole("option", { name: /orders/ }).click();
  await page.getByRole("button", { name: "Add the edge" }).click();
  await expect(page.locator(".react-flow__edge").filter({ hasText: "by hand" })).toHaveCount(1);
  await page.getByRole("button", { name: "Remove this edge" }).click();
  await page.getByRole("button", { name: "Remove the edge" }).click();
  await expect(page.locator(".react-flow__edge")).toHaveCount(0);
});
