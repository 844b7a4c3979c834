import type { SampleView } from "@/lib/model/upkeep/sample";
import { db } from "@/lib/platform/db/client";

export async function getSample(): Promise<SampleView> {
  const record = await db().sampleWarehouse.findFirst();
  if (!record) return { state: "absent", database: null, pipelines: [] };
  const pipelines = await db().pipeline.findMany({
    where: { sample: true },
    select: { name: true },
    orderBy: { name: "asc" },
  });
  return {
    state: record.loadedAt ? "loaded" : "incomplete",
    database: record.database,
    pipelines: pipelines.map(({ name }) => name),
  };
}
