import { z } from "zod";
import type { RouteSpec } from "@/lib/access/route";

// For the API's document. `Ingest` answers these routes itself, and takes far more than the specification allows.

const Named = z.looseObject({ namespace: z.string(), name: z.string() });

const Event = z
  .looseObject({
    eventTime: z.iso.datetime({ offset: true }),
    eventType: z.string().optional(),
    run: z.looseObject({ runId: z.string() }).optional(),
    job: Named.optional(),
    dataset: Named.optional(),
    inputs: z.array(Named).optional(),
    outputs: z.array(Named).optional(),
  })
  .describe("An OpenLineage run, job or dataset event.");

const EventReceipt = z.object({ id: z.string(), doubts: z.array(z.string()).readonly() });
export type EventReceipt = z.infer<typeof EventReceipt>;

const BatchReceipt = z.object({
  status: z.enum(["success", "partial_success"]),
  summary: z.record(z.enum(["received", "successful", "failed", "retriable", "non_retriable"]), z.number()),
  failed_events: z.array(z.object({ index: z.number(), reason: z.string(), retriable: z.boolean() })),
});
export type BatchReceipt = z.infer<typeof BatchReceipt>;

const post = (summary: string, body: z.ZodType, returns: z.ZodType): { POST: { spec: RouteSpec } } => ({
  POST: { spec: { summary, role: "admin", token: "any", body, returns } },
});

export const INGEST_ROUTES = {
  "/api/v1/lineage": post("Store an OpenLineage event", Event, EventReceipt),
  "/api/v1/lineage/batch": post("Store several OpenLineage events", z.array(Event), BatchReceipt),
};
