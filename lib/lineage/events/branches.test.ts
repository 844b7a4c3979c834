import { expect, test, vi } from "vitest";

// One more store in the list: it folds names to upper case, while some tools report them in lower case.
vi.doMock("@/lib/stores/drivers", async (original) => {
  const naming = {
    pattern: /(?:WAP|wap)_\w{1,40}\b/,
    spell: (found) => found.toUpperCase(),
    locate(dataset) {
      const [database, branch, table] = dataset.toUpperCase().split(".");
      return table ? { branch, on: (target) => `${database}.${target}.${table}` } : undefined;
    },
  };
  return { DRIVERS: [...(await original()).DRIVERS, { naming }] };
});
// Test files share their modules, so this one takes a copy of its own, and leaves the list as it was.
const { Branches, branchesIn } = await import("./branches.ts?own");
vi.doUnmock("@/lib/stores/drivers");

const PUBLISHES = [
  { publish: "0123456789ab", branch: "wap_orders_0123456789ab", target: "core" },
  { publish: "1123456789ab", branch: "wap-orders-1123456789ab", target: "main" },
  { publish: "2123456789ab", branch: "WAP_ORDERS_2123456789AB", target: "CORE" },
];
const recorded = {
  $queryRaw: async (_, names) => PUBLISHES.filter(({ branch }) => names.includes(branch)),
};

test.each([
  ['"db"."wap_orders_0123456789ab"."orders__dbt_tmp"', "db.core.orders", "0123456789ab"],
  ["/wap-orders-1123456789ab/tables/orders/", "main/tables/orders", "1123456789ab"],
  ["DB.WAP_ORDERS_2123456789AB.ORDERS", "DB.CORE.ORDERS", "2123456789ab"],
  ["db.wap_orders_2123456789ab.orders", "DB.CORE.ORDERS", "2123456789ab"],
  ["db.wap_orders_9123456789ab.orders", "db.wap_orders_9123456789ab.orders", undefined],
])("%s is the table that its store says it is", async (name, live, publishId) => {
  const branches = await Branches.find(recorded, branchesIn(JSON.stringify({ name })));
  expect(branches.resolve({ namespace: "n", name })).toEqual({
    name: { namespace: "n", name: live },
    publishId,
  });
});

test("a job that is named after a branch is named after its target", async () => {
  const name = "DB.WAP_ORDERS_2123456789AB.shop.orders";
  const branches = await Branches.find(recorded, branchesIn(name));
  expect(branches.job({ namespace: "dbt", name }).name).toBe("DB.CORE.shop.orders");
});
