import { expect, onTestFinished, test } from "vitest";
import type { PublishSummary } from "@/lib/model/publishes/publish";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { builtPipelines } from "@/lib/testing/built";
import { startNode } from "@/lib/testing/child";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { CLI } from "@/lib/testing/programs";
import { startReceiver } from "@/lib/testing/receiver";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const { auto, build } = builtPipelines(tidegate, gate);

async function cli(...args: string[]): Promise<string> {
  const child = startNode([CLI, ...args], { TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN });
  expect(await child.exited, child.output()).toBe(0);
  return child.output();
}

test("the publish, the queue, the alert and the command all give every warning", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const checks = [{ type: "expression", name: "small", sql: "id < 100", severity: "warn" }];
  const [one, other, reader] = await Promise.all([
    auto("one"),
    auto("other"),
    auto("reader", { approval: "manual", tables: [{ name: "orders", key: ["id"], checks }] }),
  ]);
  await reader.publish(orders(1));
  await reader.rollBack(await reader.publish(orders(2)));
  for (const source of [one, other]) {
    await source.publish(orders(666));
    await source.load(orders(null));
  }
  await tidegate.api.put("/destinations/hook", { channel: "webhook", url: receiver.url, groupFor: "0s" });

  const publish = await build(reader, "warned", ["one", "other"]);
  expect(publish.verdict).toMatch(/^Held: .*roll(ed)? ?back.* It has 2 other holds\.$/);
  const queue = await tidegate.api.get<{ items: PublishSummary[] }>("/publishes?state=pending");
  await expect.poll(() => receiver.alerts()).toHaveLength(1);
  const places = [
    JSON.stringify(publish.warnings),
    JSON.stringify(queue.items),
    receiver.alerts()[0]?.detail,
    await cli("approve", publish.id, "--yes"),
  ];
  for (const place of places)
    for (const words of [
      /roll(ed )?back/,
      /one.orders` has an open/,
      /other.orders` has an open/,
      /orders.small/,
    ])
      expect(place).toMatch(words);
  expect(await reader.ids()).toEqual([666]);
});

test("in a list, each publish has its own warnings and no other's", async () => {
  const checks = [{ type: "expression", name: "small", sql: "id < 100", severity: "warn" }];
  const manual = { approval: "manual", tables: [{ name: "orders", checks }] };
  const [plain, warned, wider] = await Promise.all([
    auto("listed_plain", manual),
    auto("listed_warned", manual),
    auto("listed_wider"),
  ]);
  await wider.publish(orders(1));
  await wider.rollBack(await wider.publish(orders(2)));
  const publishes = [
    await plain.load(orders(1)),
    await warned.load(orders(666)),
    await wider.load(`${orders(1)}; ALTER TABLE orders ADD extra int`),
  ];
  expect(publishes.map(({ warnings }) => warnings.map(({ kind }) => kind))).toEqual([
    [],
    ["check"],
    ["hold", "table"],
  ]);
  const { items } = await tidegate.api.get<{ items: PublishSummary[] }>("/publishes?state=pending");
  for (const { id, warnings } of publishes)
    expect(items.find((item) => item.id === id)?.warnings).toEqual(warnings);
});

test("a publish that passes every check but loses most rows leads with that", async () => {
  const pipeline = await auto("halved");
  await pipeline.publish("CREATE TABLE orders AS SELECT generate_series(1, 100) AS id");
  const { verdict, hold } = await pipeline.load(orders(1));
  expect(verdict).toBe(`Held: ${hold}`);
});

test("a blocked publish names its incident, also after that has ended and another has opened", async () => {
  const pipeline = await auto("blocked");
  const [first, second] = [await pipeline.load(orders(null)), await pipeline.load(orders(null))];
  const good = await pipeline.publish(orders(1));
  const later = await pipeline.load(orders(null));
  const { items } = await tidegate.api.get<{ items: { id: string }[] }>("/incidents?pipeline=blocked");
  const [open, ended] = items.map(({ id }) => id);
  const shown = await Promise.all([first, second, good, later].map(pipeline.settled));
  expect(shown.map(({ incidentId }) => incidentId)).toEqual([ended, ended, null, open]);
});

test("the command's plan says what each table is left with", async () => {
  const [source, reader] = await Promise.all([auto("source"), auto("emptied")]);
  await source.publish(orders(1), "good");
  const bad = await source.publish(orders(666), "bad");
  await build(reader, "first", ["source"]);
  expect(await cli("rollback-plan", "show", bad.id)).toMatch(
    /source \/ bad.*\n +orders returns to `good`\n.*emptied \/ first.*\n +orders is left empty/,
  );
});
