import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const save = (name, changes) =>
  tidegate.api.call("PUT", `/stores/${name}`, { ...gate.warehouse.store, ...changes });

test("a password is in no reply, no record and no log entry", async () => {
  const { password } = new URL(gate.warehouse.store.url);
  const inQuery = new URL(gate.warehouse.store.url);
  inQuery.password = "";
  inQuery.searchParams.set("password", password);
  const replies = [
    await save("in_query", { url: inQuery.href }),
    await save("wrong", { url: gate.warehouse.store.url.replace(password, `${password}-wrong`) }),
    await save("broken", { url: `postgresql://gate:${password}#@localhost/db` }),
    await tidegate.api.call("GET", "/stores"),
  ];
  expect(replies.map(({ status }) => status)).toEqual([200, 400, 400, 200]);
  const stored = await sql(
    tidegate.databaseUrl,
    "SELECT s::text FROM stores s UNION ALL SELECT a::text FROM actions a",
  );
  expect(JSON.stringify([replies, stored])).not.toContain(password);
});

test("saving a store as it is shown keeps its password", async () => {
  const { settings } = await tidegate.api.get("/stores/warehouse");
  await tidegate.api.put("/stores/warehouse", { ...settings, publishTimeout: "1m" });
  expect(await tidegate.api.post("/stores/warehouse/test")).toEqual({ ok: true, problems: [] });
});

test("each missing privilege is named with a GRANT that supplies it", async () => {
  const { admin, database, gate: role, writer } = gate.warehouse;
  await admin.sql(
    `REVOKE CREATE ON DATABASE ${database} FROM ${role.name}; REVOKE ${writer.name} FROM ${role.name}`,
  );
  const refused = await save("second");
  const grants = refused.body.error.message.match(/GRANT .*;/g);
  expect([refused.status, grants.length]).toEqual([400, 2]);
  await admin.sql(grants.join(""));
  expect((await save("second")).status).toBe(200);
});

test("a store with no writer role works, and says that its seal is weaker", async () => {
  const { body } = await save("solo", { writerRole: undefined });
  expect(body.guarantees).toMatchObject({
    sealedVersion: false,
    notes: [expect.stringContaining("writerRole")],
  });
  const pipeline = await gate.pipeline({ store: "solo", approval: "auto" });
  const publish = await pipeline.open();
  await gate.warehouse.gate.sql(`SET search_path = ${publish.branch}; ${orders(1)}`);
  await pipeline.act(publish, "submit");
  expect(await gate.warehouse.gate.sql(`TABLE ${pipeline.target}.orders`)).toEqual([{ id: 1 }]);
});

test("a store is removed only when no pipeline uses it", async () => {
  await save("spare");
  const { name } = await gate.pipeline({ store: "spare" });
  expect((await tidegate.api.call("DELETE", "/stores/spare")).body.error.message).toContain(name);
  await tidegate.api.put(`/pipelines/${name}`, { name });
  expect((await tidegate.api.call("DELETE", "/stores/spare")).status).toBe(200);
  expect((await tidegate.api.call("GET", "/stores/spare")).status).toBe(404);
});
