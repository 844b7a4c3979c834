import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request as forward } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

function selfSigned(): { key: Buffer; cert: Buffer } {
  const cwd = mkdtempSync(join(tmpdir(), "tidegate-tls-"));
  try {
    const args = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -keyout key -out cert";
    execFileSync("openssl", args.split(" "), { cwd, stdio: "pipe" });
    return { key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Ends TLS on loopback. Like nginx by default, it sends the upstream's own name as `Host`. */
export async function startTlsProxy() {
  const server = createServer(selfSigned());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `https://localhost:${(server.address() as AddressInfo).port}`,
    forwardTo(upstream: string): void {
      const { host, hostname, port } = new URL(upstream);
      server.on("request", (request, response) => {
        const headers = { ...request.headers, host, "x-forwarded-proto": "https" };
        const onward = forward(
          { hostname, port, method: request.method, path: request.url, headers },
          (reply) => reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
        );
        request.pipe(onward.on("error", () => response.destroy()));
      });
    },
    async stop(): Promise<void> {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
