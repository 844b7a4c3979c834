// Adds 200 sample readings a second for ten minutes, one of them implausible. With --broken, it adds
// one second of which half are, and ends.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const isBroken = process.argv.includes("--broken");
const warehouse = new pg.Client(process.env.WAREHOUSE_URL);
await warehouse.connect();
await warehouse.query(await readFile(new URL("source.sql", import.meta.url), "utf8"));

for (let second = 0; second < (isBroken ? 1 : 600); second++) {
  // The lock makes rows commit in the order of their positions. Without it, a reader could pass one by.
  await warehouse.query(`
    LOCK TABLE sample_log.readings IN EXCLUSIVE MODE;
    INSERT INTO sample_log.readings (sensor, celsius)
    SELECT n, CASE WHEN n <= ${isBroken ? 100 : 1} THEN 999 ELSE round(15 + 10 * random()::numeric, 1) END
    FROM generate_series(1, 200) AS n`);
  await sleep(1000);
}
await warehouse.end();
