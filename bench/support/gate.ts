import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import { IN_PROGRESS, type State } from "@/lib/model/publishes/states";
import { newId } from "@/lib/platform/ids";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";
import { numberIn } from "./servers";

/** The built server with a Postgres store, driven through its API. */
export class Gate {
  private constructor(
    readonly tidegate: TidegateProcess,
    readonly warehouse: Warehouse,
  ) {}

  static async with<Result>(work: (gate: Gate) => Promise<Result>): Promise<Result> {
    const [tidegate, warehouse] = await Promise.all([spawnTidegate({ built: true }), createWarehouse()]);
    try {
      await tidegate.api.put("/stores/warehouse", warehouse.store);
      return await work(new Gate(tidegate, warehouse));
    } finally {
      await tidegate.stop();
      await warehouse.drop();
    }
  }

  /** The pipeline's target is a schema of its own name. */
  async define(definition: DefinitionInput): Promise<void> {
    const { name } = definition;
    await this.tidegate.api.put(`/pipelines/${name}`, { store: "warehouse", target: name, ...definition });
  }

  /** Opens a branch, and runs SQL in it as the writer. */
  async write(pipeline: string, sql: string): Promise<PublishView> {
    const publish = await this.tidegate.api.post<PublishView>(`/pipelines/${pipeline}/publishes`, {
      key: newId(),
    });
    await this.warehouse.writer.sql(`SET search_path = "${publish.branch}"; ${sql}`);
    return publish;
  }

  /** Waits for the diff, which goes on after the verdict and would disturb the next measurement. */
  async settle({ id }: PublishView): Promise<void> {
    const running = `SELECT count(*) FROM table_diffs WHERE publish_id = '${id}' AND state = 'running'`;
    while (await numberIn(this.tidegate, running)) await sleep(50);
  }

  /** Calls one of a publish's routes, and waits for what follows from it, which must be `goal`. */
  async act({ id }: PublishView, action: string, goal: State, body: object = {}): Promise<PublishView> {
    let publish = await this.tidegate.api.post<PublishView>(`/publishes/${id}/${action}`, body);
    while (IN_PROGRESS.includes(publish.state))
      publish = await this.tidegate.api.get(`/publishes/${id}?wait=30`);
    assert.equal(publish.state, goal, publish.verdict);
    return publish;
  }
}
