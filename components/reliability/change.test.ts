import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Change } from "./change";
import { METRICS } from "./metrics";

const mttr = (meanSeconds) => ({ mttr: { meanSeconds, medianSeconds: 0, p90Seconds: 0, count: 1 } });
const rate = (passed, total) => ({ checkPassRate: { passed, total } });

test.each([
  ["Down from 3 h 25 min the period before", METRICS.mttr, mttr(9000), mttr(12_300)],
  ["Up slightly from 2 h 30 min the period before", METRICS.mttr, mttr(9010), mttr(9000)],
  ["Same as the period before", METRICS.mttr, mttr(9000), mttr(9000)],
  ["Down slightly from 50% the period before", METRICS.checkPassRate, rate(49_999, 100_000), rate(1, 2)],
  ["Same as the period before", METRICS.checkPassRate, rate(2, 6), rate(1, 3)],
])("a change reads as %s", (words, metric, now, before) => {
  expect(renderToStaticMarkup(createElement(Change, { metric, now, before }))).toContain(`>${words}<`);
});
