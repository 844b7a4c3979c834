import { expect, test } from "vitest";
import { timeSliced } from "./time-slices";

test("pieces run in order, one that throws fails alone, and other work is heard between them", async () => {
  const heard = [];
  const busy = (name) =>
    timeSliced(() => {
      for (const until = performance.now() + 2; performance.now() < until; );
      heard.push(name);
      if (name === "second") throw new Error(name);
    });
  const pieces = ["first", "second", "third"].map(busy);
  setImmediate(() => heard.push("other"));
  const outcomes = await Promise.allSettled(pieces);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(heard).toEqual(["first", "other", "second", "third"]);
});
