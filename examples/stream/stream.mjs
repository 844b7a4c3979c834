// Publishes a log in small batches. It keeps no state of its own, so it may be killed at any moment:
// the watermark says where to go on, and a batch's key, which is where it starts, makes it go live once.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const {
  TIDEGATE_URL = "http://127.0.0.1:4700",
  TIDEGATE_TOKEN,
  WAREHOUSE_URL,
  BATCH_ROWS = "2000",
  PAUSE_MS = "3000",
} = process.env;
if (!TIDEGATE_TOKEN || !WAREHOUSE_URL) throw new Error("Set TIDEGATE_TOKEN and WAREHOUSE_URL.");

const PIPELINE = "/pipelines/readings";
/** After these, a batch is loaded again. A blocked one is not: it waits for a person. */
const TO_LOAD_AGAIN = ["writing", "abandoned", "rejected", "rolled_back"];

const warehouse = new pg.Pool({ connectionString: WAREHOUSE_URL, max: 1 });
warehouse.on("error", (error) => say(error.message));

let lastSaid;
function say(line) {
  if (line !== lastSaid) process.stdout.write(`${line}\n`);
  lastSaid = line;
}

async function call(path, body) {
  const response = await fetch(`${TIDEGATE_URL}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${TIDEGATE_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return { ...reply, isNew: response.status === 201 };
}

async function report({ id }) {
  const { key, state, verdict, url } = await call(`/publishes/${id}?wait=30`);
  say(state === "published" ? `${key}: published` : `${key}: ${state}. ${verdict} ${url}`);
}

async function publishBatch() {
  const offset = (await call(`${PIPELINE}/watermarks`)).values.offset ?? 0;
  const key = `after-${offset}`;
  const [earlier] = (await call(`${PIPELINE}/publishes?key=${key}&limit=1`)).items;
  if (earlier && !TO_LOAD_AGAIN.includes(earlier.state)) return report(earlier);

  const { rows } = await warehouse.query(
    `SELECT max(position) AS last
     FROM (SELECT position FROM sample_log.readings WHERE position > $1 ORDER BY position LIMIT $2) AS batch`,
    [offset, BATCH_ROWS],
  );
  const [{ last }] = rows;
  if (last === null) return say(`${key}: nothing new`);

  // A branch that a killed run left half written is never used again.
  const publish = await call(`${PIPELINE}/publishes`, { key, fresh: earlier?.state === "writing" });
  if (!publish.isNew) return report(publish);
  if ((publish.watermarks.offset ?? 0) !== offset)
    return call(`/publishes/${publish.id}/abandon`, { reason: "The offset moved as this batch began." });
  say(`${key}: opened`);

  await warehouse.query(
    `CREATE TABLE ${pg.escapeIdentifier(publish.branch)}.readings AS
     SELECT * FROM sample_log.readings WHERE position > $1 AND position <= $2`,
    [offset, last],
  );
  say(`${key}: written`);
  await call(`/publishes/${publish.id}/submit`, { watermarks: { offset: last } });
  say(`${key}: submitted`);
  return report(publish);
}

for (let faults = 0; ; ) {
  try {
    await publishBatch();
    faults = 0;
  } catch (error) {
    say(`${error.cause?.message || error.message} (trying again)`);
    faults += 1;
  }
  await sleep(Number(PAUSE_MS) + (faults && Math.min(250 * 2 ** faults, 30_000)));
}
