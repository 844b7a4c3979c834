import type { PublishView } from "@/lib/model/publishes/publish";
import type { TestApi } from "./api";
import type { TestGate, TestPipeline } from "./gate";
import { runEvent } from "./lineage-events";

/** Pipelines that each publish `orders` to a schema of their own name, and tell lineage what they read. */
export function builtPipelines(tidegate: { api: TestApi }, gate: TestGate) {
  const tableIn = (schema: string, table = "orders") => {
    const { host } = new URL(gate.warehouse.store.url);
    return { namespace: `postgres://${host}`, name: `${gate.warehouse.database}.${schema}.${table}` };
  };
  const toDatasets = (schemas: (string | object)[]) =>
    schemas.map((schema) => (typeof schema === "string" ? tableIn(schema) : schema));

  /** A run that ends now. A dataset given as text is that schema's `orders`. */
  const ran = (job: string, inputs: (string | object)[], outputs: (string | object)[], rest: object = {}) =>
    runEvent(job, toDatasets(inputs), toDatasets(outputs), { eventTime: new Date().toISOString(), ...rest });

  const auto = (name: string, rest = {}) =>
    gate.pipeline({ name, target: name, owner: `team-${name}`, approval: "auto", ...rest });

  /** Copies the inputs' rows to a branch, and tells lineage so, as an instrumented job would. */
  async function build(
    pipeline: TestPipeline,
    key: string,
    inputs: string[],
    beforeSubmit?: () => Promise<unknown>,
  ): Promise<PublishView> {
    const publish = await pipeline.open(key);
    const rows = inputs.map((name) => `SELECT id FROM ${name}.orders`).join(" UNION ");
    await pipeline.write(publish, `CREATE TABLE orders AS ${rows}`);
    await tidegate.api.post("/lineage", ran(`build_${pipeline.name}`, inputs, [publish.branch]));
    await beforeSubmit?.();
    return pipeline.act(publish, "submit");
  }

  return { tableIn, ran, auto, build };
}
