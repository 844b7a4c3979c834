import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { expect, vi } from "vitest";
import { startChild } from "@/lib/testing/child";
import { quietPort } from "@/lib/testing/ports";
import { condaPackage } from "../support/conda";

const KEYS = { accessKeyId: "sample", secretAccessKey: "sample-secret" };
const PORT_OPTIONS = ["s3", "master", "volume", "filer"].flatMap((part) => [
  `-${part}.port`,
  `-${part}.port.grpc`,
]);

/** SeaweedFS as an S3 server that checks signatures. It has the bucket once `ready` resolves. */
export async function startS3(bucket: string) {
  const weed = join(await condaPackage("seaweedfs=4.18"), "bin", "weed");
  const folder = await mkdtemp(join(tmpdir(), "tidegate-s3-"));
  const ports = await Promise.all(PORT_OPTIONS.map(quietPort));
  const env = { AWS_ACCESS_KEY_ID: KEYS.accessKeyId, AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey };
  const server = startChild(
    weed,
    [
      ...[
        "server",
        "-s3",
        "-ip=127.0.0.1",
        `-dir=${folder}`,
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
      ],
      ...["-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"],
      ...[`-s3.localSocket=${folder}/s3.sock`, `-filer.localSocket=${folder}/filer.sock`],
      ...PORT_OPTIONS.map((option, at) => `${option}=${ports[at]}`),
    ],
    env,
  );
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const client = new AwsClient({ ...KEYS, service: "s3", region: "us-east-1", retries: 0 });
  async function firstWrite(): Promise<void> {
    await client.fetch(`${endpoint}/${bucket}`, { method: "PUT" });
    const { status } = await client.fetch(`${endpoint}/${bucket}/ready`, {
      method: "PUT",
      body: "yes".repeat(1000),
    });
    expect(status, server.output()).toBe(200);
  }
  return {
    storage: { endpoint, ...KEYS },
    env,
    ready: () => vi.waitFor(firstWrite, { timeout: 120_000, interval: 250 }),
    async stop() {
      await server.signal("SIGKILL");
      await rm(folder, { recursive: true });
    },
  };
}
