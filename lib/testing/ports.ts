import { once } from "node:events";
import { createServer } from "node:net";

// Below the ports that the system hands out and those of private clusters, in a block of this process's own.
const BLOCK = 100;
const FIRST = 11_000 + (process.pid % 90) * BLOCK;
let given = 0;

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  return once(server, "listening").then(
    () => once(server.close(), "close").then(() => true),
    () => false,
  );
}

/** A port that no other test takes while its server has yet to start, or is down. */
export async function quietPort(): Promise<number> {
  for (let tries = 0; tries < BLOCK; tries++) {
    const port = FIRST + (given++ % BLOCK);
    if (await isFree(port)) return port;
  }
  throw new Error(`All ports from ${FIRST} to ${FIRST + BLOCK - 1} are in use.`);
}
