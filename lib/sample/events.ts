import { randomUUID } from "node:crypto";
import { columnsReadBy, type Model, queryOf, sourcesOf } from "./shop/model";
import type { Warehouse } from "./warehouse";

export const JOB_NAMESPACE = "tidegate-sample";

const PRODUCER = "urn:tidegate:sample";
const SPEC = "https://openlineage.io/spec";

export type Run = { job: string; owner: string; runId: string; start: Date; end: Date };

/** How lineage names the warehouse's tables. */
export type Naming = { namespace: string; database: string };

const facet = (version: string, name: string, content: object) => ({
  _producer: PRODUCER,
  _schemaURL: `${SPEC}/facets/${version}/${name}.json#/$defs/${name}`,
  ...content,
});
const owners = (owner: string) => ({ owners: [{ name: `team:${owner}`, type: "MAINTAINER" }] });

export const newRun = (run: Omit<Run, "runId">): Run => ({ ...run, runId: randomUUID() });

type Details = { parent?: Run; query?: string; inputs?: object[]; outputs?: object[] };

/** A run's START and COMPLETE, as OpenLineage events. */
export function runEvents(run: Run, { parent, query, inputs = [], outputs = [] }: Details = {}): object[] {
  const event = {
    producer: PRODUCER,
    schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
    run: {
      runId: run.runId,
      facets: {
        parent:
          parent &&
          facet("1-1-0", "ParentRunFacet", {
            run: { runId: parent.runId },
            job: { namespace: JOB_NAMESPACE, name: parent.job },
          }),
      },
    },
    job: {
      namespace: JOB_NAMESPACE,
      name: run.job,
      facets: {
        ownership: facet("1-0-1", "OwnershipJobFacet", owners(run.owner)),
        sql: query && facet("1-1-0", "SQLJobFacet", { query }),
      },
    },
  };
  return [
    { ...event, eventType: "START", eventTime: run.start, inputs: [], outputs: [] },
    { ...event, eventType: "COMPLETE", eventTime: run.end, inputs, outputs },
  ];
}

function subtypeOf(expression: string): string {
  if (/^\w\.\w+$/.test(expression)) return "IDENTITY";
  return /\b(sum|count|max)\(/.test(expression) ? "AGGREGATION" : "TRANSFORMATION";
}

/** Describes tables as the warehouse really has them. */
export class Datasets {
  constructor(
    private readonly warehouse: Warehouse,
    private readonly naming: Naming,
  ) {}

  private nameOf(table: string) {
    return { namespace: this.naming.namespace, name: `${this.naming.database}.${table}` };
  }

  async describe(table: string, facets: object = {}): Promise<object> {
    const fields = await this.warehouse.fieldsOf(table);
    return {
      ...this.nameOf(table),
      facets: { schema: facet("1-1-1", "SchemaDatasetFacet", { fields }), ...facets },
    };
  }

  /** What a run read and wrote when it built `model` in `schema`. */
  async built(model: Model, schema: string, owner: string, asOf: Date): Promise<Details> {
    const fields = Object.entries(model.columns).map(([column, expression]) => {
      const inputFields = columnsReadBy(model, expression).map((read) => ({
        ...this.nameOf(read.table),
        field: read.column,
        transformations: [{ type: "DIRECT", subtype: subtypeOf(expression) }],
      }));
      return [column, { inputFields }];
    });
    const inputs = [];
    for (const table of sourcesOf(model).values()) inputs.push(await this.describe(table));
    const output = await this.describe(`${schema}.${model.name}`, {
      columnLineage: facet("1-2-0", "ColumnLineageDatasetFacet", { fields: Object.fromEntries(fields) }),
      ownership: facet("1-0-1", "OwnershipDatasetFacet", owners(owner)),
    });
    return { query: queryOf(model, asOf), inputs, outputs: [output] };
  }
}
