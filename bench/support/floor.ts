// The least that a server can do with an event and still keep it: parse it, and insert it with group commit.
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import pg from "pg";

const WRITERS = 2;

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: WRITERS });
await pool.query("CREATE TABLE events (id bigserial PRIMARY KEY, body text COMPRESSION lz4 NOT NULL)");

const waiting: { body: string; response: ServerResponse }[] = [];
let writers = 0;

async function drain(): Promise<void> {
  writers++;
  await new Promise(setImmediate);
  while (waiting.length > 0) {
    const group = waiting.splice(0);
    await pool.query(
      `INSERT INTO events (body) VALUES ${group.map((_, at) => `($${at + 1})`)}`,
      group.map(({ body }) => body),
    );
    for (const { response } of group) response.writeHead(201, { "content-length": 2 }).end("{}");
  }
  writers--;
}

const server = createServer((request, response) => {
  const pieces: Buffer[] = [];
  request.on("data", (piece: Buffer) => pieces.push(piece));
  request.on("end", () => {
    const body = Buffer.concat(pieces).toString();
    JSON.parse(body);
    waiting.push({ body, response });
    if (writers < WRITERS) void drain();
  });
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
