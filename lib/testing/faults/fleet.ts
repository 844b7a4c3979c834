import { sql } from "../postgres";
import { spawnTidegate, type TidegateProcess } from "../process";
import { startTripwire, type Tripwire } from "../tripwire";
import { createWarehouse, type Warehouse } from "../warehouse";
import { type Commit, commitTap } from "./commits";
import { type PatientApi, patientApi } from "./patient-api";
import { type Shape, StampedPipeline } from "./stamped-pipeline";
import { judge, type Verdict } from "./verdict";
import { installWitness } from "./witness";

/** `wire` lies between it and Tidegate's database. */
export type Replica = TidegateProcess & { wire: Tripwire };

/** `by` is known for a commit to Tidegate's database. All replicas share the way to the warehouse. */
export type FleetCommit = Commit & { where: "database" | "warehouse"; by?: Replica };

export type FleetOptions = {
  replicas: number;
  databaseUrl: string;
  /** By default, the warehouse is on the tests' shared cluster. */
  warehouseCluster?: string;
  /** How long Tidegate waits for a silent Postgres. */
  patienceSeconds?: { database?: number; warehouse?: number };
};

/** Real processes on one database, and a witnessed warehouse, with a tripwire on every way between them. */
export type Fleet = {
  replicas: [Replica, ...Replica[]];
  api: PatientApi;
  warehouse: Warehouse;
  storeWire: Tripwire;
  /** Hears of each commit. If it gives true, the message or its answer is lost. */
  onCommit?: (commit: FleetCommit) => boolean;
  /** Resolves with the next commit that matches, which is lost. */
  loseCommit(matches: (commit: FleetCommit) => boolean): Promise<FleetCommit>;
  pipeline(shape: Shape): Promise<StampedPipeline>;
  /** Runs `work` while cutting short the queue's waits for a silent worker or a failed job. */
  hurried<Result>(work: () => Promise<Result>): Promise<Result>;
  judge(acknowledged?: readonly string[]): Promise<Verdict>;
  stop(): Promise<void>;
};

// Locked rows are skipped, since the test must not join in the waits that it is there to watch.
const HURRY = `
  UPDATE workers SET seen_at = seen_at - interval '6 s' WHERE age(now(), seen_at) BETWEEN '2 s' AND '6 s';
  UPDATE graphile_worker._private_jobs SET run_at = least(run_at, now()), locked_at = locked_at - interval '6 s'
  WHERE id IN (SELECT id FROM graphile_worker._private_jobs
               WHERE last_error IS NOT NULL AND run_at > now() OR age(now(), locked_at) BETWEEN '1 s' AND '6 s'
               FOR UPDATE SKIP LOCKED)`;

const addressOf = ({ url }: Tripwire, patienceSeconds?: number): string =>
  patienceSeconds ? `${url}?connect_timeout=${patienceSeconds}` : url;

export async function startFleet(options: FleetOptions): Promise<Fleet> {
  const { databaseUrl, patienceSeconds = {} } = options;
  let onCommit: (commit: FleetCommit) => boolean = () => false;
  const startReplica = async (): Promise<Replica> => {
    let by: Replica | undefined;
    const tap = () => commitTap((commit) => onCommit({ ...commit, where: "database", by }));
    const wire = await startTripwire(databaseUrl, tap);
    const spawn = () => spawnTidegate({ databaseUrl: addressOf(wire, patienceSeconds.database) });
    // On a busy machine, a start can run out of a short patience.
    by = { ...(await spawn().catch(spawn).catch(spawn)), wire };
    return by;
  };
  const replicas = await Promise.all([
    startReplica(),
    ...Array.from({ length: options.replicas - 1 }, startReplica),
  ]);
  const warehouse = await createWarehouse(options.warehouseCluster);
  await installWitness(warehouse);
  const storeWire = await startTripwire(warehouse.store.url, () =>
    commitTap((commit) => onCommit({ ...commit, where: "warehouse" })),
  );
  const api = patientApi(replicas);
  await api.put("/stores/warehouse", {
    ...warehouse.store,
    url: addressOf(storeWire, patienceSeconds.warehouse),
  });

  const pipelines: StampedPipeline[] = [];
  const fleet: Fleet = {
    replicas,
    api,
    warehouse,
    storeWire,
    loseCommit: (matches) =>
      new Promise((resolve) => {
        fleet.onCommit = (commit) => {
          if (!matches(commit)) return false;
          fleet.onCommit = undefined;
          resolve(commit);
          return true;
        };
      }),
    async pipeline(shape) {
      const pipeline = await StampedPipeline.create(api, warehouse, shape);
      pipelines.push(pipeline);
      return pipeline;
    },
    hurried(work) {
      const timer = setInterval(() => sql(databaseUrl, HURRY).catch(() => undefined), 400);
      return work().finally(() => clearInterval(timer));
    },
    async judge(acknowledged = []) {
      const verdict = await judge({ api, databaseUrl, warehouse, pipelines, acknowledged });
      return { ...verdict, misreported: [...api.wrongReplies, ...verdict.misreported] };
    },
    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop()));
      for (const wire of [storeWire, ...replicas.map(({ wire }) => wire)]) wire.close();
      await warehouse.drop();
    },
  };
  onCommit = (commit) => fleet.onCommit?.(commit) ?? false;
  return fleet;
}
