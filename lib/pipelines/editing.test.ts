import { expect, test } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import { Definition, type DefinitionInput } from "@/lib/model/pipelines/definition";
import type { DraftPreview, RevisionView, Suggestions, TargetTable } from "@/lib/model/pipelines/editing";
import { readPipelineText } from "@/lib/model/pipelines/file";
import { formatDefinition } from "@/lib/model/pipelines/format";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const preview = (yaml: string, pipeline?: string) =>
  tidegate.api.post<DraftPreview>("/definitions/preview", { yaml, pipeline });

test("a formatted definition leaves out defaults, and reads back the same", () => {
  const checks = [
    { type: "accepted_values", column: "a, b", values: ["no", "1", 1, "x: y", "", "null"] },
    { type: "sql", query: "select 1\nfrom t -- why", severity: "warn" },
  ];
  const definition = Definition.parse({
    name: "1",
    tags: ["a"],
    tables: [{ name: "t", key: ["id"], checks }],
  });
  const yaml = formatDefinition(definition);
  expect(yaml).not.toMatch(/approval|block|swap/);
  expect(Definition.parse(readPipelineText(yaml).definitions[0])).toEqual(definition);
});

test("the suggested checks pass on today's data, and catch a bad load", async () => {
  const load = (status: string, price: string) => `
    CREATE TABLE orders AS
    SELECT 500 + n AS invoice_no, n AS order_id, ${status} AS status, ${price} AS price, n - 5 AS balance,
           nullif(n % 3, 0) AS customer_id, (ARRAY['secret', 'hidden'])[1 + n % 2] AS diagnosis, '{}'::json AS doc,
           now() - interval '30 hours' AS loaded_at, current_date + 9 AS due_on
    FROM generate_series(1, 40) AS n`;
  const today = load("(ARRAY['new', 'it''s paid'])[1 + n % 2]", "n * 1.5");
  const pipeline = await gate.pipeline({
    tables: [{ name: "orders", key: ["order_id"], sensitive: ["diagnosis"] }],
  });
  await pipeline.publish(today);

  const { target, name } = pipeline;
  const { items } = await tidegate.api.get<Page<TargetTable>>(`/stores/warehouse/tables?target=${target}`);
  expect(items).toMatchObject([{ name: "orders", pipelines: [name] }]);
  const suggested = await tidegate.api.post<Suggestions>("/stores/warehouse/suggestions", {
    target,
    table: "orders",
  });
  const checks = suggested.checks.map(({ check }) => check);
  expect(suggested.key?.columns).toEqual(["order_id"]);
  expect(checks.filter(({ type }) => type !== "not_null")).toEqual([
    { type: "unique", column: "invoice_no" },
    { type: "accepted_values", column: "status", values: ["it's paid", "new"] },
    { type: "range", column: "price", min: 0 },
    { type: "freshness", column: "loaded_at", within: "48h", severity: "warn" },
    { type: "row_count_change", maxDrop: 0.2 },
  ]);

  await pipeline.define({
    tables: [{ name: "orders", key: ["order_id"], checks }],
  } as Partial<DefinitionInput>);
  expect(new Set((await pipeline.load(today)).results.map(({ status }) => status))).toEqual(
    new Set(["pass"]),
  );
  const bad = await pipeline.load(load("'lost'::text", "n * -1.5"));
  expect(
    bad.results
      .filter(({ blocks }) => blocks)
      .map(({ type }) => type)
      .sort(),
  ).toEqual(["accepted_values", "range"]);
  expect(
    (await tidegate.api.call("POST", "/stores/warehouse/suggestions", { target, table: "x" })).status,
  ).toBe(404);
});

test("a preview names each fault's line, or what saving would do to waiting publishes", async () => {
  const pipeline = await gate.pipeline();
  const { name, target } = pipeline;
  const waiting = await pipeline.load(orders(1), "day-1");
  const yaml = `name: ${name}\nstore: warehouse\ntarget: ${target}\n`;
  const faultOf = async (text: string, editing?: string) => (await preview(text, editing)).faults[0];

  expect(await faultOf(`${yaml}aproval: auto`, name)).toEqual({
    line: 4,
    message: "aproval: is not a known key. Did you mean `approval`?",
  });
  expect(await faultOf(yaml)).toMatchObject({ line: 1, message: expect.stringContaining("exists already") });
  expect(await faultOf(yaml, "other")).toMatchObject({
    line: 1,
    message: expect.stringContaining("renamed"),
  });
  expect(await faultOf(yaml.replace("warehouse", "lake"), name)).toMatchObject({ line: 2 });
  expect(await faultOf(yaml.replace(target, "elsewhere"), name)).toMatchObject({ line: 3 });
  expect(await faultOf("")).toMatchObject({ line: 1 });

  const { change } = await preview(`${yaml}approval: auto\ntables: [{name: orders, key: [id]}]`, name);
  expect(change).toMatchObject({
    replaces: { revision: 1 },
    waiting: [{ key: "day-1", effect: expect.stringContaining("needs a person") }],
  });
  await tidegate.api.put(`/pipelines/${name}?basedOn=1`, change?.definition);
  expect((await pipeline.settled(waiting)).state).toBe("pending");

  const refused = await tidegate.api.call("DELETE", `/pipelines/${name}`);
  expect([refused.status, refused.body.error.code]).toEqual([409, "pipeline_in_use"]);
});

test("a save never overwrites a revision that its author has not seen", async () => {
  const save = (basedOn: number, body: object) =>
    tidegate.api.call("PUT", `/pipelines/watched?basedOn=${basedOn}`, { name: "watched", ...body });
  expect((await save(0, {})).status).toBe(200);
  expect((await save(0, { tier: 1 })).status).toBe(409);
  const race = await Promise.all([save(1, { tier: 1 }), save(1, { tier: 2 })]);
  expect(race.map(({ status }) => status).sort()).toEqual([200, 409]);
  const tier = race.findIndex(({ status }) => status === 200) + 1;
  expect((await save(1, { tier })).status).toBe(200);
  expect((await save(2, { ownr: "x" })).body.error.message).toContain("Did you mean `owner`?");

  const list = (query: string) =>
    tidegate.api.get<Page<RevisionView>>(`/pipelines/watched/revisions?${query}`);
  const newest = await list("limit=1");
  expect(newest.items).toMatchObject([
    { revision: 2, yaml: `name: watched\ntier: ${tier}\n`, previousYaml: "name: watched\n" },
  ]);
  expect(await list(`cursor=${newest.next}`)).toMatchObject({
    items: [{ revision: 1, previousYaml: "" }],
    next: null,
  });

  expect((await tidegate.api.call("DELETE", "/pipelines/watched")).status).toBe(200);
  expect((await tidegate.api.call("GET", "/pipelines/watched")).status).toBe(404);
  expect((await save(2, {})).status).toBe(409);
});
