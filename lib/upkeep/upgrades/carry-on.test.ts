import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { encrypt } from "@/lib/platform/secrets";
import { SECRET } from "@/lib/testing/api";
import { createPerson } from "@/lib/testing/people";
import { clusterUrl, createDatabase, sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { createWarehouse } from "@/lib/testing/warehouse";

/** The dumps that 0.1.0 itself made, under this cluster's port and names. */
async function restoreRelease() {
  const [database, warehouse] = await Promise.all([createDatabase("released"), createWarehouse()]);
  const { gate, writer, reader } = warehouse;
  const dump = (name) =>
    readFileSync(join(import.meta.dirname, "fixtures", "0.1.0", name), "utf8")
      .replaceAll("released_gate", gate.name)
      .replaceAll("released_etl", writer.name)
      .replaceAll("released_bi", reader.name)
      .replaceAll("127.0.0.1:5432", new URL(clusterUrl()).host)
      .replace(/released(?=\.finance|")/g, warehouse.database);
  await warehouse.admin.sql(`GRANT ${reader.name} TO ${gate.name}; ${dump("warehouse.sql")}`);
  await sql(database.url, dump("database.sql"));
  process.env.TIDEGATE_SECRET = SECRET;
  await sql(database.url, "UPDATE stores SET encrypted = $1", [encrypt(JSON.stringify(warehouse.store))]);

  const tidegate = await spawnTidegate({ databaseUrl: database.url });
  onTestFinished(() => tidegate.stop().then(database.drop).then(warehouse.drop));
  return { tidegate, warehouse };
}

test("a waiting publish of 0.1.0 keeps its approval and goes live, and it and the live one roll back", async () => {
  const { tidegate, warehouse } = await restoreRelease();
  const { api } = await createPerson(tidegate.url, "approver");
  const act = async ({ id }, action, body, state) => {
    await api.post(`/publishes/${id}/${action}`, body);
    await expect.poll(() => api.get(`/publishes/${id}`)).toMatchObject({ state });
  };
  const seen = async () => ({
    revenue: (await warehouse.reader.sql("TABLE reports.revenue"))[0].total,
    payments: (await warehouse.reader.sql("TABLE finance.payments ORDER BY id")).map(({ amount }) => amount),
    day: (await api.get("/pipelines/billing/watermarks")).values.day,
  });
  const { items } = await api.get("/publishes?pipeline=billing");
  const [live, waiting] = ["day-1", "day-2"].map((key) => items.find((publish) => publish.key === key));
  const afterDayOne = { revenue: 20, payments: [11, 10], day: 1 };
  expect(await seen()).toEqual(afterDayOne);

  const { evidence, approvers } = await api.get(`/publishes/${waiting.id}`);
  expect(approvers).toMatchObject({ count: 2, remaining: 1 });
  await act(waiting, "approve", { evidence }, "published");
  expect(await seen()).toEqual({ revenue: 30, payments: [12, 10, 10], day: 2 });

  await act(waiting, "rollback", { reason: "bad data" }, "rolled_back");
  expect(await seen()).toEqual(afterDayOne);
  await act(live, "rollback", { reason: "bad data" }, "rolled_back");
  expect(await seen()).toEqual({ revenue: 10, payments: [10], day: null });
});
