import { beforeAll, expect, test } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import type { PublishSummary } from "@/lib/model/publishes/publish";
import { db } from "@/lib/platform/db/client";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const list = (query: string) => tidegate.api.get<Page<PublishSummary>>(`/publishes?${query}`);

async function readAll(query: string): Promise<PublishSummary[]> {
  const lines: PublishSummary[] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page = await list(`${query}${cursor && `&cursor=${cursor}`}`);
    lines.push(...page.items);
    cursor = page.next;
  }
  return lines;
}

/** Two streams take turns, and two decisions share each minute. Two that were opened early are rejected last. */
beforeAll(async () => {
  await tidegate.api.put("/stores/lake", { kind: "external" });
  for (const name of ["a", "b", "long"]) {
    await tidegate.api.put(`/pipelines/${name}`, {
      name,
      store: "lake",
      target: name,
      tables: [{ name: "t" }],
    });
  }
  await db().$executeRaw`
    INSERT INTO publishes (id, pipeline, key, attempt, state, store, target, branch, base, revision, opened_by, state_at)
    SELECT n, pipeline, n, 1, CASE WHEN late THEN 'rejected' ELSE 'published' END::publish_state, 'lake', pipeline, n, 0, 1,
      'etl', now() - interval '1 day' + CASE WHEN late THEN 1000 - n ELSE n / 2 END * interval '1 minute'
    FROM generate_series(1, 40) n,
      LATERAL (SELECT (ARRAY['a', 'b'])[n % 2 + 1] AS pipeline, n IN (6, 21) AS late) one ORDER BY n`;
});

test("decisions are listed by when they were made, not by when the publish was opened", async () => {
  const keys = (await readAll("order=decided&limit=3")).map(({ key }) => Number(key));
  const others = Array.from({ length: 40 }, (_, n) => 40 - n).filter((n) => n !== 6 && n !== 21);
  expect(keys).toEqual([6, 21, ...others]);
  const { next } = await list("order=newest&limit=3");
  expect((await tidegate.api.call("GET", `/publishes?order=decided&cursor=${next}`)).status).toBe(400);
});

test.each(["newest", "oldest", "decided"])(
  "folded pages in the order %s hold each publish once",
  async (order) => {
    for (const limit of [2, 4, 50]) {
      const lines = await readAll(`fold=true&order=${order}&limit=${limit}`);
      const keys = lines.map(({ key }) => Number(key));
      for (const { pipeline, folded } of lines) {
        const hidden = folded
          ? await readAll(`pipeline=${pipeline}&order=${order}&within=${folded.within}`)
          : [];
        expect(hidden.map(({ state }) => state)).toEqual(Array(folded?.count ?? 0).fill("published"));
        keys.push(...hidden.map(({ key }) => Number(key)));
      }
      expect(keys.sort((a, b) => a - b)).toEqual(Array.from({ length: 40 }, (_, n) => n + 1));
      // Each stream has its rejection between two runs, and one of the four is too short to fold.
      if (limit === 50) expect(lines).toHaveLength(7);
    }
  },
);

test("a page of an endless stream stands for a thousand of its publishes", async () => {
  await db().$executeRaw`
    INSERT INTO publishes (id, pipeline, key, attempt, state, store, target, branch, base, revision, opened_by)
    SELECT 'long' || n, 'long', n, 1, 'published', 'lake', 'long', n, 0, 1, 'etl' FROM generate_series(1, 1200) n`;
  expect(await readAll("pipeline=long&fold=true")).toMatchObject([
    { key: "1200", folded: { count: 999 } },
    { key: "200", folded: { count: 199 } },
  ]);
});
