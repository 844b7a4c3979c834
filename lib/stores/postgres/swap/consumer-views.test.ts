import { beforeAll, expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const admin = (sql) => gate.warehouse.admin.sql(sql);
const joinReader = () => admin(`GRANT ${gate.warehouse.reader.name} TO ${gate.warehouse.gate.name}`);
const leaveReader = () => admin(`REVOKE ${gate.warehouse.reader.name} FROM ${gate.warehouse.gate.name}`);
beforeAll(async () => {
  await joinReader();
  await gate.warehouse.gate.sql("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO pg_signal_backend");
});

const table = (columns) => `CREATE TABLE orders AS SELECT ${columns}`;
const obstacleOf = ({ results }) => results.find(({ name }) => name === "can_publish")?.message;

/** A live table, and a schema `reports` of an analyst who may read it. */
async function scene(columns, views = "", definition = { schemaChanges: "any" }) {
  const pipeline = await gate.pipeline(definition);
  await pipeline.publish(table(columns));
  const { target } = pipeline;
  const { reader } = gate.warehouse;
  const reports = `${target}_reports`;
  await admin(`GRANT USAGE ON SCHEMA ${target} TO ${reader.name}; GRANT SELECT ON ${target}.orders TO ${reader.name};
               CREATE SCHEMA ${reports} AUTHORIZATION ${reader.name}`);
  const asAnalyst = (sql) => reader.sql(`SET search_path = ${reports}, ${target}; ${sql}`);
  await asAnalyst(views);
  const columnsNow = async () => Object.keys((await asAnalyst("TABLE orders"))[0]);
  const catalog = (schema = reports) =>
    admin(`SELECT relname, relowner, reloptions, obj_description(oid), ARRAY(SELECT unnest(coalesce(relacl, acldefault('r', relowner))::text[]) ORDER BY 1) AS acl,
                  ARRAY(SELECT ROW(attname, attacl, col_description(oid, attnum))::text FROM pg_attribute
                        WHERE attrelid = oid ORDER BY attnum) AS columns
           FROM pg_class WHERE relnamespace = '${schema}'::regnamespace ORDER BY 1`);
  return { pipeline, reports, asAnalyst, columnsNow, catalog };
}

const LAYERS = `
  CREATE VIEW ids WITH (security_barrier) AS SELECT id, kind FROM orders;
  CREATE VIEW doubled AS SELECT id * 2 AS id FROM ids;
  CREATE VIEW top AS SELECT ids.id, doubled.id AS twice, kind FROM doubled, ids;
  CREATE VIEW counted AS SELECT count(*) FROM orders;
  GRANT SELECT ON top TO pg_monitor WITH GRANT OPTION; GRANT SELECT (id) ON ids TO PUBLIC;
  REVOKE DELETE ON doubled FROM CURRENT_USER;
  COMMENT ON VIEW ids IS 'it''s 100% ids'; COMMENT ON COLUMN top.twice IS 'twice'`;

test("a column is dropped or renamed under views that do not use it, and they lose nothing", async () => {
  const { pipeline, asAnalyst, columnsNow, catalog } = await scene(
    "1 AS id, 0 AS old, 'a'::text AS kind, 0 AS note",
    `${LAYERS}; CREATE MATERIALIZED VIEW kept AS TABLE top`,
  );
  const before = await catalog();
  const changed = await pipeline.publish(table("2 AS id, 'b'::text AS kind, 0 AS remark"));
  expect(await columnsNow()).toEqual(["id", "kind", "remark"]);
  expect([await asAnalyst("TABLE top"), await catalog()]).toEqual([[{ id: 2, twice: 4, kind: "b" }], before]);
  await pipeline.rollBack(changed);
  expect(await columnsNow()).toEqual(["id", "old", "kind", "note"]);
  expect([await asAnalyst("TABLE top"), await catalog()]).toEqual([[{ id: 1, twice: 2, kind: "a" }], before]);
});

test("columns widen under views that use them, and narrow again in a rollback", async () => {
  const { pipeline, asAnalyst, catalog } = await scene("1 AS id, 'a'::varchar(10) AS kind", LAYERS, {});
  const before = await catalog();
  const top = () => asAnalyst("SELECT twice::text, pg_typeof(twice)::text AS type, kind FROM top");
  const wider = await pipeline.publish(table("5000000000 AS id, 'a rather long kind'::varchar(20) AS kind"));
  expect(await top()).toEqual([{ twice: "10000000000", type: "bigint", kind: "a rather long kind" }]);
  expect(await catalog()).toEqual(before);
  await pipeline.rollBack(wider);
  expect([await top(), await catalog()]).toEqual([[{ twice: "2", type: "integer", kind: "a" }], before]);
});

test("a view that joins two changed tables follows both", async () => {
  const tables = ["orders", "lines"].map((name) => ({ name, key: ["id"] }));
  const both = (columns) => `${columns}; CREATE TABLE lines AS TABLE orders`;
  const { pipeline, reports } = await scene(both("1 AS id, 0 AS old"), "", { schemaChanges: "any", tables });
  const { target } = pipeline;
  await admin(`CREATE VIEW ${reports}.joined AS SELECT id FROM ${target}.orders JOIN ${target}.lines USING (id);
               ALTER VIEW ${reports}.joined OWNER TO ${gate.warehouse.gate.name}; GRANT ALL ON SCHEMA ${reports} TO PUBLIC`);
  await pipeline.publish(table(both("2::bigint AS id")));
  expect(await admin(`TABLE ${reports}.joined`)).toEqual([{ id: "2" }]);
});

test.each([
  [
    "a view that uses the column",
    "CREATE VIEW v AS SELECT id FROM orders WHERE old = 0",
    /`old`.*these use: view \w+\.v\./,
  ],
  ["a materialized view", "CREATE MATERIALIZED VIEW m AS SELECT 1 FROM orders", /materialized view \w+\.m\./],
  [
    "a function of its row",
    "CREATE FUNCTION f(orders) RETURNS int LANGUAGE sql AS 'SELECT 1'",
    /function \w+\.f\(/,
  ],
  [
    "a rule on a view that widens",
    "CREATE VIEW v AS SELECT id FROM orders; CREATE RULE r AS ON INSERT TO v DO INSTEAD NOTHING",
    /rule r on view/,
  ],
  [
    "a trigger on a view that widens",
    `CREATE VIEW v AS SELECT id FROM orders; CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
     CREATE TRIGGER t INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION f()`,
    /trigger t on view/,
  ],
])("%s blocks the change, by name", async (_, views, named) => {
  const { pipeline } = await scene("1 AS id, 0 AS old", views);
  const blocked = await pipeline.load(table("2::bigint AS id"));
  expect([blocked.state, obstacleOf(blocked)]).toEqual(["blocked", expect.stringMatching(named)]);
});

test.each([
  ["names columns by position", "CREATE VIEW v AS SELECT b FROM orders AS o (a, x, b)"],
  ["takes no wider type", "CREATE VIEW v AS SELECT repeat('x', id) FROM orders"],
])("a view that %s fails the publish by name, and nothing changes", async (_, views) => {
  const { pipeline, asAnalyst, reports } = await scene("1 AS id, 2 AS old, 3 AS amount", views);
  const before = await asAnalyst("TABLE v");
  const failed = await pipeline.approve(await pipeline.load(table("1::bigint AS id, 3 AS amount, 4 AS tax")));
  expect([failed.state, failed.reason]).toEqual(["failed", expect.stringContaining(`view ${reports}.v `)]);
  expect(await asAnalyst("TABLE v")).toEqual(before);
});

test("a rollback returns a dropped column to its place, with its grant and comment", async () => {
  const { pipeline, catalog } = await scene("1 AS id, 0 AS old, 0 AS amount");
  const view = `${pipeline.target}.orders`;
  await admin(`GRANT SELECT (old) ON ${view} TO pg_monitor; COMMENT ON COLUMN ${view}.old IS 'it''s old'`);
  const before = await catalog(pipeline.target);
  await admin(`GRANT SELECT (id, old) ON ${view} TO pg_read_all_stats`);
  const dropped = await pipeline.publish(table("0 AS amount, 2 AS id"));
  // Whoever loses the view meanwhile does not get a column of it back.
  await admin(`REVOKE ALL ON ${view} FROM pg_read_all_stats`);
  await pipeline.rollBack(dropped);
  expect(await catalog(pipeline.target)).toEqual(before);
});

test("a rollback removes an added column, and restores the rows even if a view has come to use it", async () => {
  const { pipeline, asAnalyst, columnsNow, reports } = await scene(
    "1 AS id",
    "CREATE VIEW ids AS TABLE orders",
  );
  await pipeline.rollBack(await pipeline.publish(table("2 AS id, 0 AS note")));
  expect([await columnsNow(), await asAnalyst("TABLE ids")]).toEqual([["id"], [{ id: 1 }]]);

  const added = await pipeline.publish(table("2 AS id, 0 AS note"));
  await asAnalyst("CREATE VIEW notes AS TABLE orders");
  await pipeline.rollBack(added);
  expect(await asAnalyst("TABLE notes")).toEqual([{ id: 1, note: null }]);
  const { results } = await pipeline.load(table("3 AS id"));
  expect(results.find(({ blocks }) => blocks).message).toContain(`view ${reports}.notes`);
});

test("the NULL column that a rollback of 0.1.0 left goes with the next publish", async () => {
  const { pipeline, columnsNow } = await scene("1 AS id", "CREATE VIEW ids AS TABLE orders", {});
  const { version } = await pipeline.publish(table("2 AS id"));
  await admin(`CREATE OR REPLACE VIEW ${pipeline.target}.orders AS
               SELECT * FROM (SELECT id, NULL::text AS note FROM ${version}.orders) AS sealed`);
  await pipeline.publish(table("3 AS id"));
  expect(await columnsNow()).toEqual(["id"]);
});

test("a view of another role holds up no rollback, and blocks a publish with the GRANT to run", async () => {
  await leaveReader();
  const { pipeline, asAnalyst, columnsNow } = await scene("1 AS id", "CREATE VIEW ids AS TABLE orders");
  await pipeline.rollBack(await pipeline.publish(table("2 AS id, 0 AS note")));
  expect(await asAnalyst("TABLE orders")).toEqual([{ id: 1, note: null }]);

  const blocked = await pipeline.load(table("3 AS id"));
  await admin(/Run: (GRANT .*?;)/.exec(obstacleOf(blocked))[1]);
  await pipeline.approve(await pipeline.act(blocked, "reaudit"));
  expect([await columnsNow(), await asAnalyst("TABLE ids")]).toEqual([["id"], [{ id: 3 }]]);
});
