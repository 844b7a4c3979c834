import { expect, test } from "vitest";
import { describeAudience } from "./audience";

const dataset = (name, ...owners) => ({ type: "dataset", name, owners });
const job = (name, ...owners) => ({ type: "job", name, owners });

test("datasets and jobs are named apart, and a team once", () => {
  const items = [
    job("build", "team:analytics"),
    dataset("revenue", "analytics"),
    job("mail", "team:finance"),
  ];
  expect(describeAudience({ items, truncated: false })).toBe(
    "Downstream, it reaches 1 dataset (`revenue`) and 2 jobs (`build`, `mail`). Owned by analytics, team:finance.",
  );
});

test("a long list is cut short, and a kind with no member is left out", () => {
  const items = [..."abcdef"].map((name) => job(name));
  expect(describeAudience({ items, truncated: true })).toBe(
    "Downstream, it reaches at least 6 jobs (`a`, `b`, `c`, `d` and 2 more).",
  );
});
