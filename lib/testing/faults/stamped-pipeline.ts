import type { PublishView } from "@/lib/model/publishes/publish";
import { newId } from "@/lib/platform/ids";
import type { TestApi } from "../api";
import { type TestPipeline, testPipeline } from "../gate";
import type { Warehouse } from "../warehouse";
import { COLUMNS, createWitnessedTable } from "./witness";

export const ROWS_PER_LOAD = 2;
/** A store that stays away makes a publish fail. Someone then asks again, this often at most. */
const MOST_ROUNDS = 10;

export type Shape = { approval: "auto" | "manual"; tables: Record<string, "swap" | "append"> };

/** What happens to one key. With none of these, good data is published. */
export type Plan = {
  isBad?: boolean;
  /** The writer dies halfway, and starts afresh. */
  writerDies?: boolean;
  /** If it needs a person, they say no. */
  isRejected?: boolean;
  /** Once it is live, the scheduler runs the same key again. */
  isRerun?: boolean;
  isRolledBack?: boolean;
};

/** A pipeline whose every row bears a stamp: its key and its attempt. It keeps what its clients were told. */
export class StampedPipeline {
  /** The loads that stand after each change that Tidegate has reported, oldest first. */
  readonly history: string[][] = [];
  /** For each stamp that was let through, its publish, and when its client first asked for that. */
  readonly cleared = new Map<string, { id: string; at: Date }>();
  /** Outcomes that the plan does not allow. */
  readonly surprises: string[] = [];
  private keys = 0;

  private constructor(
    private readonly api: TestApi,
    readonly shape: Shape,
    readonly gate: TestPipeline,
  ) {}

  static async create(api: TestApi, warehouse: Warehouse, shape: Shape): Promise<StampedPipeline> {
    const target = `target_${newId()}`;
    const checks = [{ type: "range", column: "amount", min: 0 } as const];
    const tables = Object.entries(shape.tables).map(([name, load]) => ({ name, load, checks }));
    for (const { name, load } of tables) {
      if (load === "append") await createWitnessedTable(warehouse, target, name);
    }
    const gate = await testPipeline(api, warehouse, { target, tables, approval: shape.approval });
    return new StampedPipeline(api, shape, gate);
  }

  /** Takes the next key to its end, and gives the state in which it ends. */
  async run(plan: Plan = {}): Promise<string> {
    let publish = await this.decide(await this.submit(plan), plan);
    if (publish.state !== "published") return publish.state;
    this.wentLive(publish);
    if (plan.isRerun) {
      const again = await this.gate.open(publish.key);
      if (again.id !== publish.id) this.surprises.push(`${publish.key} was live, and was opened again`);
    }
    for (let round = 0; plan.isRolledBack && publish.state === "published" && round < MOST_ROUNDS; round++) {
      publish = await this.gate.rollBack(publish);
    }
    if (publish.state === "rolled_back") this.wasRolledBack();
    else if (plan.isRolledBack) this.surprises.push(`${publish.key} was not rolled back: ${publish.verdict}`);
    return publish.state;
  }

  /** Opens the next key, writes it and submits it, without waiting for its audit. */
  async submit({ isBad, writerDies }: Plan = {}): Promise<PublishView> {
    const key = String(++this.keys).padStart(5, "0");
    const names = Object.keys(this.shape.tables);
    let publish = await this.gate.open(key);
    if (writerDies) {
      await this.write(publish, names.slice(0, 1));
      publish = await this.gate.open(key, true);
    }
    await this.write(publish, names, isBad);
    if (this.shape.approval === "auto" && !isBad) this.clear(publish);
    return this.api.post(`/publishes/${publish.id}/submit`);
  }

  clear(publish: PublishView): void {
    const stamp = stampOf(publish);
    if (!this.cleared.has(stamp)) this.cleared.set(stamp, { id: publish.id, at: new Date() });
  }

  wentLive(publish: PublishView): void {
    this.history.push([...(this.history.at(-1) ?? []), stampOf(publish)]);
  }

  wasRolledBack(): void {
    this.history.push(this.history.at(-1)?.slice(0, -1) ?? []);
  }

  private write(publish: PublishView, names: string[], isBad = false): Promise<void> {
    const create = (name: string): string =>
      `CREATE TABLE ${name} (${COLUMNS});
       INSERT INTO ${name} SELECT id, '${stampOf(publish)}', ${isBad && name === names.at(-1) ? "1 - id" : "id"}
       FROM generate_series(1, ${ROWS_PER_LOAD}) id`;
    return this.gate.write(publish, names.map(create).join(";"));
  }

  /** Does what the person on call would, until nothing is left to do. */
  private async decide(submitted: PublishView, plan: Plan): Promise<PublishView> {
    let publish = await this.gate.settled(submitted);
    for (let round = 0; round < MOST_ROUNDS && /^(pending|failed)$/.test(publish.state); round++) {
      const action = publish.state === "failed" ? "reaudit" : plan.isRejected ? "reject" : "approve";
      if (action === "approve") this.clear(publish);
      // A repeat gets 409 if the first call's work has failed meanwhile. The state says what to do next.
      await this.api.call("POST", `/publishes/${publish.id}/${action}`, {
        evidence: publish.evidence,
        reason: "planned",
      });
      publish = await this.gate.settled(publish);
    }
    const allowed = plan.isBad ? ["blocked"] : ["published", ...(plan.isRejected ? ["rejected"] : [])];
    const errors = publish.results.filter(({ status }) => status === "error").map(({ message }) => message);
    if (!allowed.includes(publish.state) || errors.length > 0)
      this.surprises.push(`${publish.key} ended ${publish.state}: ${publish.verdict} ${errors.join(" ")}`);
    return publish;
  }
}

const stampOf = ({ key, id }: PublishView): string => `${key}/${id}`;
