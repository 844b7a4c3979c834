import { expect } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import type { IngestedEvent } from "@/lib/model/lineage/ingest";
import type { RunView } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import type { TestApi } from "@/lib/testing/api";
import { projected } from "@/lib/testing/lineage";
import { createPipelineToken } from "@/lib/testing/people";

type Server = { url: string; api: TestApi };

/** All that a client is told: the address, and the token of a new observed pipeline. */
export async function openLineageEnv({ url, api }: Server, name: string): Promise<Record<string, string>> {
  await api.put(`/pipelines/${name}`, { name });
  const { token } = await createPipelineToken(url, [name], name);
  return { OPENLINEAGE_URL: url, OPENLINEAGE_API_KEY: token, DO_NOT_TRACK: "1" };
}

/** Waits for the projection. Nothing that a real client sends may be refused, set aside or doubted. */
export async function expectCleanIngest(api: TestApi): Promise<void> {
  expect(await projected(api)).toMatchObject({ setAsideEvents: 0 });
  expect(await api.get("/lineage/refusals")).toMatchObject({ items: [] });
  const { items } = await api.get<Page<IngestedEvent>>("/lineage/events?only=doubted");
  expect(items.flatMap(({ doubts }) => doubts)).toEqual([]);
}

export async function runsOf(api: TestApi, filter = ""): Promise<RunView[]> {
  return (await api.get<Page<RunView>>(`/runs?limit=500&${filter}`)).items;
}

/** Sorted lines of `dataset.column > dataset.column`, under the names that are shown. */
export async function columnEdges(): Promise<string[]> {
  const rows = await db().$queryRaw<{ line: string }[]>`
    WITH shown AS (
      SELECT node.id, main.name FROM lineage_nodes node JOIN lineage_nodes main ON main.id = node.canonical_id)
    SELECT DISTINCT source.name || '.' || from_column || ' > ' || target.name || '.' || to_column AS line
    FROM lineage_column_edges
    JOIN shown source ON source.id = from_dataset_id JOIN shown target ON target.id = to_dataset_id
    WHERE to_column IS NOT NULL ORDER BY 1`;
  return rows.map(({ line }) => line);
}
