import { expect, test } from "vitest";
import { dbtFreshness } from "./dbt-freshness";

test("dbt's pass of a source whose newest row is far in the future is no pass", () => {
  const results = [-3600, -86_400 * 365].map((age) => ({ status: "pass", max_loaded_at_time_ago_in_s: age }));
  const read = dbtFreshness.read({ label: "sources.json", content: { results } }).results;
  expect(read.map(({ status }) => status)).toEqual(["pass", "error"]);
  expect(read[1].value).toBeUndefined();
});
