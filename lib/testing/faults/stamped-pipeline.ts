import { setTimeout as sleep } from "node:timers/promises";
import { clamp, pick } from "es-toolkit";
import { messageOf } from "@/lib/model/common/errors";
import type { PublishView } from "@/lib/model/publishes/publish";
import { IN_PROGRESS } from "@/lib/model/publishes/states";
import { newId } from "@/lib/platform/ids";
import type { TestApi } from "../api";
import { isContested, type Layout, rowsOf, tablesOf } from "./loads";
import type { Place, Reader } from "./site";
import { type Sighting, Timeline } from "./timeline";
import type { Broken } from "./verdict";

/** A store that stays away makes a publish fail. Someone then asks again, this often at most. */
const MOST_ROUNDS = 10;
const MOST_WAITING_MS = 600_000;

export type Shape = { approval: "auto" | "manual"; tables: Layout };

/** What happens to one key. With none of these, good data is published. */
export type Plan = {
  isBad?: boolean;
  /** The writer dies halfway, and starts afresh. */
  writerDies?: boolean;
  /** The writer adds bad rows after its submit. */
  writesLate?: boolean;
  /** If it needs a person, they say no. */
  isRejected?: boolean;
  /** Once it is live, the scheduler runs the same key again. */
  isRerun?: boolean;
  isRolledBack?: boolean;
};

/** A pipeline whose every row tells its attempt. It keeps what its clients were told, and what its readers saw. */
export class StampedPipeline {
  readonly timeline: Timeline;
  readonly broken: Broken[] = [];
  readonly #attempts = new Map<string, number>();
  readonly #sightings: Sighting[] = [];
  #keys = 0;

  private constructor(
    private readonly api: TestApi,
    readonly name: string,
    readonly shape: Shape,
    readonly place: Place,
  ) {
    this.timeline = new Timeline(shape.tables, place.isAtomic);
  }

  static async create(api: TestApi, place: Place, shape: Shape): Promise<StampedPipeline> {
    const name = `pipeline_${newId()}`;
    await api.put(`/pipelines/${name}`, {
      name,
      store: "warehouse",
      target: place.target,
      atomic: place.isAtomic,
      approval: shape.approval,
      tables: tablesOf(place.target, shape.tables),
    });
    return new StampedPipeline(api, name, shape, place);
  }

  /** Where tables go live one by one, a loser could be seen before it is taken back. */
  get canRace(): boolean {
    return this.place.isAtomic && isContested(this.shape.tables);
  }

  /** Takes the next key to its end, and gives the state in which it ends. */
  async run(plan: Plan = {}): Promise<string> {
    let publish = await this.#decide(await this.submit(plan), plan);
    this.#expect(publish, plan.isBad ? ["blocked"] : ["published", ...(plan.isRejected ? ["rejected"] : [])]);
    if (publish.state !== "published") return publish.state;
    if (plan.isRerun && (await this.#open(publish.key)).id !== publish.id)
      this.broken.push(["doubled", `${publish.key} was live, and was opened again`]);
    if (!plan.isRolledBack || !this.place.canRollBack) return publish.state;

    const askedAt = Date.now();
    for (let round = 0; publish.state === "published" && round < MOST_ROUNDS; round++)
      publish = await this.#act(publish, "rollback");
    if (publish.state === "rolled_back") this.timeline.wasRolledBack(askedAt);
    this.#expect(publish, ["rolled_back"]);
    return publish.state;
  }

  /** Cuts two keys from one base, and takes both to their ends at once. Gives those. */
  async race(): Promise<string[]> {
    const rivals = [await this.#stage({}), await this.#stage({})];
    const ends = await Promise.all(
      // A new audit would take a new base.
      rivals.map(async (one) => this.#decide(await this.#submit(one), {}, /^pending$/)),
    );
    const states = ends.map(({ state }) => state);
    if (states.every((state) => state === "published"))
      this.broken.push(["overwritten", `${ends.map(({ key }) => key).join(" and ")} went live on one base`]);
    const allowed = ["published", "failed", ...(states.every((state) => state === "stale") ? [] : ["stale"])];
    for (const end of ends) this.#expect(end, allowed);
    return states;
  }

  /** Opens the next key, writes it and submits it, without waiting for its audit. */
  async submit(plan: Plan = {}): Promise<PublishView> {
    return this.#submit(await this.#stage(plan), plan);
  }

  /** Waits until Tidegate has done all that it will do unasked. */
  async settled({ id }: PublishView): Promise<PublishView> {
    for (const began = Date.now(); ; await sleep(clamp((Date.now() - began) / 2, 200, 2000))) {
      const publish = await this.api.get<PublishView>(`/publishes/${id}?wait=20`);
      if (!IN_PROGRESS.includes(publish.state) && publish.state !== "unknown") return publish;
      if (Date.now() < began + MOST_WAITING_MS) continue;
      const past = publish.timeline.map(({ at, event, note }) => `${at} ${event} ${note ?? ""}`);
      throw new Error(
        [`${id} stays ${publish.state}: ${publish.verdict} ${publish.progress}`, ...past].join("\n"),
      );
    }
  }

  clear(publish: PublishView): void {
    this.timeline.clear(this.#attemptOf(publish), publish.id);
  }

  wentLive(publish: PublishView): void {
    this.timeline.wentLive(this.#attemptOf(publish));
  }

  /** Reads every table as a consumer would. What it sees is judged at the next `review`. */
  async read({ name: by, lags, looks }: Reader): Promise<void> {
    for (const look of looks) {
      const from = Date.now();
      await look().then(
        (rows) => rows && this.#sightings.push({ by, lags, from, to: Date.now(), rows }),
        (error: unknown) => this.broken.push(["mixed", `${by} failed: ${messageOf(error)}`]),
      );
    }
  }

  /** Looks at the store once more, and judges all that was seen. No change may be under way. */
  async review(): Promise<void> {
    await this.read({ ...this.place.readers[0], name: "the client" });
    const commits = await this.place.newCommits?.();
    this.broken.push(
      ...(commits ? this.timeline.judgeCommits(commits) : []),
      ...this.#sightings.splice(0).flatMap((sighting) => this.timeline.judgeSighting(sighting)),
    );
  }

  #attemptOf({ id }: PublishView): number {
    if (!this.#attempts.has(id)) this.#attempts.set(id, this.#attempts.size + 1);
    return this.#attempts.get(id) ?? 0;
  }

  #open(key: string, fresh = false): Promise<PublishView> {
    return this.api.post(`/pipelines/${this.name}/publishes`, { key, fresh });
  }

  #rowsOf(publish: PublishView, isBad?: boolean) {
    return rowsOf(this.shape.tables, this.#attemptOf(publish), isBad);
  }

  async #stage({ isBad, writerDies }: Plan): Promise<PublishView> {
    const key = String(++this.#keys).padStart(5, "0");
    let publish = await this.#open(key);
    if (writerDies) {
      await this.place.write(
        publish,
        pick(this.#rowsOf(publish), Object.keys(this.shape.tables).slice(0, 1)),
      );
      publish = await this.#open(key, true);
    }
    await this.place.write(publish, this.#rowsOf(publish, isBad));
    return publish;
  }

  async #submit(staged: PublishView, { isBad, writesLate }: Plan = {}): Promise<PublishView> {
    const isAuto = this.shape.approval === "auto";
    if (isAuto && !isBad) this.clear(staged);
    const submitted = await this.api.post<PublishView>(`/publishes/${staged.id}/submit`);
    if (!writesLate) return submitted;
    const publish = isAuto ? submitted : await this.settled(submitted);
    const [table = ""] = Object.keys(this.shape.tables);
    const { write, writeLate = write } = this.place;
    await writeLate(publish, { [table]: [-9 - this.#attemptOf(publish) * 10] }).catch(() => undefined);
    return publish;
  }

  async #act(publish: PublishView, action: string): Promise<PublishView> {
    // A repeat gets 409 if the first call's work has failed meanwhile. The state says what to do next.
    const body = { evidence: publish.evidence ?? undefined, reason: "planned" };
    await this.api.call("POST", `/publishes/${publish.id}/${action}`, body);
    return this.settled(publish);
  }

  /** Does what the person on call would, for as long as it is in a state that `needsPerson`. */
  async #decide(
    submitted: PublishView,
    plan: Plan,
    needsPerson = /^(pending|failed)$/,
  ): Promise<PublishView> {
    let publish = await this.settled(submitted);
    for (let round = 0; round < MOST_ROUNDS && needsPerson.test(publish.state); round++) {
      const action =
        publish.state === "failed" ? "reaudit" : plan.isRejected && round === 0 ? "reject" : "approve";
      if (action === "approve") this.clear(publish);
      publish = await this.#act(publish, action);
    }
    if (publish.state === "published") this.wentLive(publish);
    return publish;
  }

  #expect({ id, key, state, verdict, results }: PublishView, allowed: string[]): void {
    const errors = results.filter(({ status }) => status === "error").map(({ message }) => message);
    if (!allowed.includes(state) || errors.length > 0)
      this.broken.push(["misreported", `${key} (${id}) ended ${state}: ${verdict} ${errors.join(" ")}`]);
  }
}
