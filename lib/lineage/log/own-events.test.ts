import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { edgesOf, projected, runEvent, send } from "@/lib/testing/lineage";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

test("a gated pipeline is in the graph with its writer, its schema and its blocked publish", async () => {
  const { api } = tidegate;
  const pipeline = await gate.pipeline();
  await pipeline.publish(orders(1));
  const blocked = await pipeline.load(orders(2, null));
  await projected(api);
  const { namespace, name } = blocked.tables[0].dataset;
  expect(await edgesOf(api, name, { namespace })).toEqual([`${blocked.pipeline} > ${name}`]);

  const onBranch = { namespace, name: name.replace(`.${blocked.target}.`, `.${blocked.branch}.`) };
  expect(await send(api, runEvent("writer", [], [onBranch]))).toMatchObject({ datasets: 1 });
  expect((await api.get(`/runs?publish=${blocked.id}`)).items).toMatchObject([{ job: { name: "writer" } }]);

  const node = await api.get(`/graph/node?${new URLSearchParams({ type: "dataset", ...onBranch })}`);
  expect(node).toMatchObject({
    name,
    columns: expect.arrayContaining([expect.objectContaining({ name: "id" })]),
  });
  expect((await api.post("/graph/status", { ids: [node.id] })).items).toMatchObject([
    {
      gate: { publish: { id: blocked.id, state: "blocked" }, audit: "fail", publishedAt: expect.any(String) },
    },
  ]);

  const { audits, writes } = await api.get(`/dataset?${new URLSearchParams(onBranch)}`);
  expect(audits).toMatchObject([
    {
      publish: { id: blocked.id },
      others: expect.arrayContaining([expect.objectContaining({ status: "fail" })]),
    },
    { others: [] },
  ]);
  const [outcome] = (await api.get(`/runs?namespace=tidegate&job=${blocked.pipeline}`)).items;
  for (const { job, runId } of [writes[0], outcome]) {
    const run = await api.get(
      `/run?${new URLSearchParams({ namespace: job.namespace, job: job.name, runId })}`,
    );
    expect(run.publishes).toMatchObject([{ id: blocked.id }]);
  }
});
