import assert from "node:assert/strict";
import { chunk } from "es-toolkit";
import type { TableDefinition } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import { IN_PROGRESS } from "@/lib/model/publishes/states";
import { startPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { postgresDriver } from "@/lib/stores/postgres/driver";
import { createHome, removeHome } from "@/lib/testing/home";
import { spawnTidegate } from "@/lib/testing/process";
import { createWarehouse } from "@/lib/testing/warehouse";
import { type Figure, ms, timed } from "./figures";
import { count, scaled } from "./scale";

/** `adopts` begins with tables that were there before the gate, and ejects them in the end. */
type Kind = { loads: TableDefinition["load"][]; adopts?: boolean };

const NAMES = Array.from({ length: scaled(1000) }, (_, at) => `t${at}`);
const DEFAULT_LOCKS = "64";

/** Publishes, rolls back and cleans up, in a Postgres with default settings but for this one. Gives a refusal's advice. */
async function tryWith(
  locks: string,
  { loads, adopts }: Kind,
): Promise<{ figure: Figure; advised?: string }> {
  const home = createHome();
  const postgres = await startPrivatePostgres(home, { max_locks_per_transaction: locks });
  const [{ api, stop }, { writer, admin, store }] = await Promise.all([
    spawnTidegate(),
    createWarehouse(postgres.url),
  ]);
  const onEach = async (schema: string, sql: (name: string) => string) => {
    for (const some of chunk(NAMES, 100))
      await writer.sql(`SET search_path = ${schema}; ${some.map(sql).join(";")}`);
  };
  const create = (id: number) => (name: string) =>
    `CREATE TABLE ${name} (id int PRIMARY KEY, note text); INSERT INTO ${name} VALUES (${id})`;
  async function act({ id }: PublishView, action: string, body: object, goal: string, rows: number) {
    let publish = await api.post<PublishView>(`/publishes/${id}/${action}`, body);
    while (IN_PROGRESS.includes(publish.state)) publish = await api.get(`/publishes/${id}?wait=30`);
    assert.equal(publish.state, goal, publish.verdict);
    const all = NAMES.map((name) => `SELECT FROM most.${name} WHERE id = 1`).join(" UNION ALL ");
    assert.equal((await writer.sql(all)).length, rows);
  }
  try {
    const tables = NAMES.map((name, at) => {
      const load = loads[at % loads.length];
      return { name, load, key: ["id"], partitionBy: load === "partition" ? ["id"] : undefined };
    });
    await api.put("/stores/most", store);
    await api.put("/pipelines/most", {
      name: "most",
      store: "most",
      target: "most",
      approval: "auto",
      tables,
    });
    const work = `${count(NAMES.length)} ${adopts ? "adopted " : ""}tables (${loads.join(", ")}), max_locks_per_transaction ${locks}`;
    await writer.sql("CREATE SCHEMA most");
    if (adopts || !loads.includes("swap")) await onEach("most", create(0));
    const began = performance.now();
    const open = () => api.call<PublishView>("POST", "/pipelines/most/publishes", { key: "1", fresh: true });
    const first = await (adopts ? api.call("POST", "/pipelines/most/adopt", {}) : open());
    const advised = /`max_locks_per_transaction` from \d+ to (\d+)/.exec(JSON.stringify(first.body))?.[1];
    if (advised) {
      const value = (performance.now() - began) / 1000;
      return {
        advised,
        figure: { work, measured: `refused, advising ${advised}`, value, unit: " s", target: { most: 2 } },
      };
    }
    assert(first.status < 300, JSON.stringify(first.body));
    const { body } = await open();
    await onEach(body.branch, create(1));
    const connected = postgresDriver.connect(postgresDriver.config.parse(store));
    const times = [
      await timed(() => act(body, "submit", {}, "published", NAMES.length)),
      await timed(() => act(body, "rollback", { reason: "bad data" }, "rolled_back", 0)),
      await timed(() =>
        connected.release({ id: body.id, name: body.branch, target: "most", ref: {}, attached: false }, null),
      ),
    ];
    assert.deepEqual(await admin.sql(`SELECT nspname FROM pg_namespace WHERE nspname ~ '${body.id}'`), []);
    if (adopts) await api.post("/pipelines/most/eject", {});
    const plain = await admin.sql("SELECT FROM pg_tables WHERE schemaname = 'most'");
    assert.equal(plain.length, adopts || !loads.includes("swap") ? NAMES.length : 0);
    const measured = `publish, rollback, clean-up: ${times.map(ms).join(", ")}`;
    return { figure: { work, measured, value: (performance.now() - began) / 1000, unit: " s" } };
  } finally {
    await stop();
    await postgres.stop();
    removeHome(home);
  }
}

/** A pipeline with as many tables as it may have works, or is refused at once with a setting under which it does. */
export async function mostTables(
  kinds: Kind[] = [
    { loads: ["swap"] },
    { loads: ["swap"], adopts: true },
    { loads: ["upsert"] },
    { loads: ["partition", "replace", "append"] },
  ],
): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const kind of kinds) {
    const { figure, advised } = await tryWith(DEFAULT_LOCKS, kind);
    figures.push(figure);
    if (!advised) continue;
    const second = await tryWith(advised, kind);
    assert.equal(second.advised, undefined);
    figures.push(second.figure);
  }
  return figures;
}
