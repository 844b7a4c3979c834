import { describe, expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const adopt = ({ name }) => tidegate.api.post(`/pipelines/${name}/adopt`, { dryRun: false });

/** `$S` is the schema that is written, `$O` another of the writer's, and `$BI` a consumer's role. */
const filler = (schema) => (sql) =>
  sql
    .replaceAll("$S", schema)
    .replaceAll("$O", `own_${schema}`)
    .replaceAll("$BI", gate.warehouse.reader.name);

const TABLE = "CREATE TABLE orders AS SELECT generate_series(1, 100) AS id";
const PARTITIONED = `CREATE TABLE orders (id int) PARTITION BY RANGE (id);
  CREATE TABLE low PARTITION OF orders DEFAULT; INSERT INTO orders SELECT generate_series(1, 100)`;
const SOURCE = "CREATE TABLE $O.source AS SELECT generate_series(1, 100) AS id";
const SECURED = `${SOURCE}; ALTER TABLE $O.source ENABLE ROW LEVEL SECURITY;
  CREATE POLICY two ON $O.source TO $BI USING (id <= 2)`;
const viewWhere = (condition) => `CREATE VIEW orders AS SELECT id FROM $O.source WHERE ${condition}`;
const sqlFunction = (name, body) =>
  `CREATE FUNCTION $O.${name}() RETURNS boolean IMMUTABLE LANGUAGE sql AS $$ ${body} $$`;

const REFUSED_EVERYWHERE = {
  "a security_invoker view over row-level security": [
    `${SECURED}; CREATE VIEW orders WITH (security_invoker) AS TABLE $O.source`,
    /security_invoker/,
  ],
  "a view over row-level security": [`${SECURED}; ${viewWhere("true")}`, /row-level security/],
  "a view that masks by current_user": [`${SOURCE}; ${viewWhere("current_user <> '$BI'")}`, /current_user/],
  "a view that asks for session_user": [`${SOURCE}; ${viewWhere("session_user <> '$BI'")}`, /session_user/],
  "a view that reads a setting": [
    `${SOURCE}; ${viewWhere("current_setting('app.tenant', true) IS NULL")}`,
    /current_setting/,
  ],
  "a view that asks for membership": [
    `${SOURCE}; ${viewWhere("NOT pg_has_role('$BI', 'USAGE')")}`,
    /pg_has_role/,
  ],
  "a view whose function hides the question": [
    `${SOURCE}; ${sqlFunction("is_staff", "SELECT current_user <> '$BI'")};
     ${sqlFunction("may_see", "SELECT $O.is_staff()")}; ${viewWhere("$O.may_see()")}`,
    /is_staff/,
  ],
  "a view whose function reads a table as the reader": [
    `${SECURED}; ${sqlFunction("sees_all", "SELECT count(*) = 100 FROM $O.source")};
     CREATE VIEW orders AS SELECT generate_series(1, 100) AS id WHERE $O.sees_all()`,
    /sees_all/,
  ],
  "a view over such a view": [
    `${SOURCE}; CREATE VIEW $O.mine AS SELECT * FROM $O.source WHERE current_user <> '$BI';
     CREATE VIEW orders AS TABLE $O.mine`,
    /mine.*current_user/,
  ],
  "row-level security": [
    `${TABLE}; ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY two ON orders TO $BI USING (id <= 2)`,
    /row-level security.*load: replace/s,
  ],
  "forced row-level security": [
    `${TABLE}; ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
     CREATE POLICY eight ON orders USING (id <= 8)`,
    /row-level security/,
  ],
  "row-level security on a partition": [`${PARTITIONED}; ALTER TABLE low ENABLE ROW LEVEL SECURITY`, /low/],
  "a publication": [`${TABLE}; CREATE PUBLICATION feed_$S FOR TABLE orders`, /publication feed_/],
  "a publication of a partition": [`${PARTITIONED}; CREATE PUBLICATION feed_$S FOR TABLE low`, /feed_/],
  "a trigger": [
    `${TABLE}; CREATE TRIGGER quiet BEFORE UPDATE ON orders FOR EACH ROW
     EXECUTE FUNCTION suppress_redundant_updates_trigger()`,
    /trigger quiet/,
  ],
  "a rule": [`${TABLE}; CREATE RULE keep AS ON DELETE TO orders DO INSTEAD NOTHING`, /rule keep/],
  "a foreign key to a table that stays outside": [
    `${SOURCE}; ALTER TABLE $O.source ADD PRIMARY KEY (id); ${TABLE};
     ALTER TABLE orders ADD FOREIGN KEY (id) REFERENCES $O.source ON DELETE CASCADE`,
    /foreign key `orders_id_fkey`/,
  ],
};

const REFUSED_AT_ADOPTION = {
  ...REFUSED_EVERYWHERE,
  "a view on a partition": [`${PARTITIONED}; CREATE VIEW $O.recent AS TABLE low`, /view \w+.recent/],
  "a grant on a partition alone": [`${PARTITIONED}; GRANT SELECT ON low TO $BI`, /partition.*low/],
  "a sequence that another table draws on": [
    "CREATE TABLE orders (id serial); CREATE TABLE $O.refunds (id int DEFAULT nextval('orders_id_seq'))",
    /refunds/,
  ],
  "a rule on a view": [
    `${SOURCE}; ${viewWhere("true")}; CREATE RULE keep AS ON DELETE TO orders DO INSTEAD NOTHING`,
    /rule keep/,
  ],
};

const contentsOf = (schema) =>
  gate.warehouse.admin.sql(
    "SELECT oid, relname, relowner, relacl FROM pg_class WHERE relnamespace = $1::regnamespace ORDER BY 1",
    [schema],
  );

/** Postgres before 15 has neither `security_invoker` nor publications of a schema. */
const isBefore15 = async () =>
  (await gate.warehouse.admin.sql("SELECT WHERE current_setting('server_version_num')::int < 150000"))
    .length > 0;

describe("adoption", () => {
  test.for(Object.entries(REFUSED_AT_ADOPTION))("refuses %s by name", async ([, [sql, cause]], { skip }) => {
    skip(sql.includes("security_invoker") && (await isBefore15()));
    const pipeline = await gate.pipeline();
    await pipeline.read(filler(pipeline.target)(`CREATE SCHEMA $S; CREATE SCHEMA $O; ${sql}`));
    const before = await contentsOf(pipeline.target);
    await expect(adopt(pipeline)).rejects.toThrow(cause);
    expect(await contentsOf(pipeline.target)).toEqual(before);
  });

  test.for(["TABLES IN SCHEMA $S", "ALL TABLES"])(
    "refuses a table that is published FOR %s",
    async (scope, { skip }) => {
      skip(scope !== "ALL TABLES" && (await isBefore15()));
      const pipeline = await gate.pipeline();
      await pipeline.read(`CREATE SCHEMA ${pipeline.target}; ${TABLE}`);
      await gate.warehouse.admin.sql(filler(pipeline.target)(`CREATE PUBLICATION everything FOR ${scope}`));
      const outcome = await adopt(pipeline).catch(String);
      await gate.warehouse.admin.sql("DROP PUBLICATION everything");
      expect(outcome).toMatch(/publication everything/);
    },
  );

  test.each([
    [
      "security label",
      "INSERT INTO pg_seclabel VALUES ('$S.orders'::regclass, 'pg_class'::regclass, 1, 'anon', 'MASKED')",
    ],
    ["extension plpgsql", "ALTER EXTENSION plpgsql ADD TABLE $S.orders"],
  ])("refuses a table that is tied to a %s", async (cause, sql) => {
    const pipeline = await gate.pipeline();
    await pipeline.read(`CREATE SCHEMA ${pipeline.target}; ${TABLE}`);
    await gate.warehouse.admin.sql(filler(pipeline.target)(sql));
    await expect(adopt(pipeline)).rejects.toThrow(cause);
  });

  test("opens the first version to nobody who could not read the table", async () => {
    const { reader, writer, admin, gate: us } = gate.warehouse;
    const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], start: "copy" }] });
    await reader.sql(`CREATE SCHEMA ${pipeline.target}; SET search_path = ${pipeline.target};
      CREATE TABLE orders AS SELECT 1 AS id, 900 AS salary;
      GRANT USAGE ON SCHEMA ${pipeline.target} TO ${writer.name}; GRANT SELECT (id) ON orders TO ${writer.name}`);
    await admin.sql(`GRANT ${reader.name} TO ${us.name}`);
    const { publishId } = await adopt(pipeline);
    await expect(writer.sql(`SELECT salary FROM tidegate_${publishId}.orders`)).rejects.toThrow(/denied/);
    await expect(pipeline.open()).rejects.toThrow(/start: copy.*salary/);

    await tidegate.api.post(`/pipelines/${pipeline.name}/eject`, { dryRun: false });
    await expect(pipeline.read("SELECT salary FROM orders")).rejects.toThrow(/denied/);
    await reader.sql(`ALTER TABLE ${pipeline.target}.orders ADD mine int`);
    await admin.sql(`REVOKE ${reader.name} FROM ${us.name}`);
  });
});

describe("the seal", () => {
  test.for(Object.entries(REFUSED_EVERYWHERE))(
    "refuses %s by name, and the branch loses nothing",
    async ([, [sql, cause]], { skip }) => {
      skip(sql.includes("security_invoker") && (await isBefore15()));
      const pipeline = await gate.pipeline({ approval: "auto" });
      const publish = await pipeline.open();
      await pipeline.write(publish, filler(publish.branch)(`CREATE SCHEMA $O; ${sql}`));
      const before = await contentsOf(publish.branch);
      await expect(pipeline.act(publish, "submit")).rejects.toThrow(cause);
      expect(await contentsOf(publish.branch)).toEqual(before);
      await expect(pipeline.ids()).rejects.toThrow(/does not exist/);
    },
  );

  test("takes a view that shows every reader the same, also over a gated table", async () => {
    const upstream = await gate.pipeline();
    await upstream.publish(TABLE);
    const pipeline = await gate.pipeline();
    await pipeline.publish(`
      CREATE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN abs(n) * 2; END $$;
      CREATE VIEW orders AS SELECT twice(id) AS id, to_char(now(), 'YYYY') AS "current_user", current_date AS day
      FROM ${upstream.target}.orders WHERE id < 3`);
    expect(await pipeline.ids()).toEqual([2, 4]);
  });

  test("takes the rows of a delta whatever triggers wrote them, but not row-level security", async () => {
    const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], load: "upsert" }] });
    await expect(pipeline.load(filler("")(REFUSED_EVERYWHERE["row-level security"][0]))).rejects.toThrow(
      /row-level/,
    );
    await pipeline.publish(REFUSED_EVERYWHERE["a trigger"][0]);
    expect(await pipeline.ids()).toHaveLength(100);
  });
});

test("an attached schema keeps its triggers, and shows the writer no table that it may not read", async () => {
  const { writer, reader, admin, gate: us } = gate.warehouse;
  const pipeline = await gate.pipeline();
  await writer.sql(`CREATE SCHEMA staging; GRANT ALL ON SCHEMA staging TO ${reader.name}`);
  await reader.sql(
    `SET search_path = staging; ${REFUSED_EVERYWHERE["a trigger"][0]}; GRANT SELECT ON orders TO ${us.name}`,
  );
  const publish = await tidegate.api.post(`/pipelines/${pipeline.name}/publishes`, {
    key: "day",
    branch: "staging",
  });
  const refusal = await pipeline.act(publish, "submit").catch(String);
  await admin.sql(refusal.match(/may not read.*(GRANT .*;)/)[1]);
  await pipeline.approve(await pipeline.act(publish, "submit"));
  expect(await pipeline.ids()).toHaveLength(100);
});

describe("a grant that the writer revoked", () => {
  const PAY = "CREATE TABLE orders AS SELECT 1 AS id, 900 AS salary";
  const NO_SALARY = `${PAY}; REVOKE SELECT ON orders FROM $BI; GRANT SELECT (id) ON orders TO $BI`;

  /** A pipeline whose new tables `$BI` may read by default. */
  async function openToReader(table = {}) {
    const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], ...table }] });
    const fill = filler(pipeline.target);
    await pipeline.read(
      fill(`CREATE SCHEMA $S; GRANT USAGE ON SCHEMA $S TO $BI;
            ALTER DEFAULT PRIVILEGES IN SCHEMA $S GRANT SELECT ON TABLES TO $BI`),
    );
    return {
      pipeline,
      fill,
      read: (columns) => gate.warehouse.reader.sql(fill(`SELECT ${columns} FROM $S.orders`)),
    };
  }

  test.each(["swap", "upsert"])("stays revoked for a column, through publishes by %s", async (load) => {
    const { pipeline, fill, read } = await openToReader({ load });
    for (const _ of ["first", "second"]) {
      await pipeline.publish(fill(NO_SALARY));
      await expect(read("salary")).rejects.toThrow(/denied/);
      expect(await read("id")).toEqual([{ id: 1 }]);
    }
  });

  test("stays revoked for a whole table", async () => {
    const { pipeline, fill, read } = await openToReader();
    await pipeline.publish(fill(`${PAY}; REVOKE SELECT ON orders FROM $BI`));
    await expect(read("id")).rejects.toThrow(/denied/);
  });

  test("stops the seal while the live table still gives it", async () => {
    const { pipeline, fill, read } = await openToReader();
    await pipeline.publish("CREATE TABLE orders AS SELECT 1 AS id");
    const publish = await pipeline.open();
    await pipeline.write(publish, fill(NO_SALARY));
    const refusal = await pipeline.act(publish, "submit").catch(String);
    expect(refusal).toMatch(/Cannot seal `orders`.*`salary`/);

    await gate.warehouse.admin.sql(refusal.match(/REVOKE .*;/)[0]);
    await pipeline.approve(await pipeline.act(publish, "submit"));
    expect(await pipeline.read("SELECT salary FROM orders")).toEqual([{ salary: 900 }]);
    await expect(read("salary")).rejects.toThrow(/denied/);
    expect(await read("id")).toEqual([{ id: 1 }]);
  });

  test("is told from one that it never touched on a copy", async () => {
    const { pipeline, fill, read } = await openToReader({ start: "copy" });
    await pipeline.publish(PAY);
    await pipeline.publish("UPDATE orders SET salary = 901; GRANT INSERT ON orders TO PUBLIC");
    expect(await read("salary")).toEqual([{ salary: 901 }]);
    await expect(pipeline.load(fill("REVOKE SELECT ON orders FROM $BI"))).rejects.toThrow(/Cannot seal/);
  });
});

test("the store's test names a publication that would stream every branch", async () => {
  await gate.warehouse.admin.sql("CREATE PUBLICATION everything FOR ALL TABLES");
  const tested = await tidegate.api.post("/stores/warehouse/test");
  await gate.warehouse.admin.sql("DROP PUBLICATION everything");
  expect(tested).toMatchObject({
    ok: false,
    problems: [{ message: expect.stringMatching(/everything.*blocked/) }],
  });
});
