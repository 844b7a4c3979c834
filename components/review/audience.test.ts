import { expect, test } from "vitest";
import { audienceRows } from "./audience";

const dataset = (name, ...owners) => ({ type: "dataset", name, owners });
const job = (name, ...owners) => ({ type: "job", name, owners });

test("datasets and jobs are named apart, and a team once", () => {
  const items = [
    job("build", "team:analytics"),
    dataset("revenue", "analytics"),
    job("mail", "team:finance"),
  ];
  expect(audienceRows(items)).toEqual([
    { label: "1 dataset", text: "`revenue`" },
    { label: "2 jobs", text: "`build`, `mail`" },
    { label: "Owned by", text: "analytics, team:finance" },
  ]);
});

test("a long list is cut short, and an empty one is left out", () => {
  expect(audienceRows([..."abcdef"].map((name) => job(name)))).toEqual([
    { label: "6 jobs", text: "`a`, `b` and 4 more" },
  ]);
});
