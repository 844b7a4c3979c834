import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { testLimits } from "@/lib/testing/lake-files";
import { keepStorageSecrets, redactStorage } from "./config";
import { objectUrl, s3Of } from "./s3";
import { storageOf } from "./storage";

const KEYS = { accessKeyId: "own", secretAccessKey: "own-secret" };

test.each([
  [
    {},
    { "client.region": "eu-west-1" },
    "s3://lake/a b/c%2F+",
    "https://lake.s3.eu-west-1.amazonaws.com/a%20b/c%252F%2B",
  ],
  [{}, {}, "s3a://dotted.lake/a", "https://s3.us-east-1.amazonaws.com/dotted.lake/a"],
  [
    { endpoint: "http://own.invalid/s3/" },
    { "s3.endpoint": "http://other.invalid" },
    "s3://lake/a",
    "http://own.invalid/s3/lake/a",
  ],
  [
    {},
    { "s3.endpoint": "http://other.invalid", "s3.path-style-access": "false" },
    "s3://lake/a",
    "http://lake.other.invalid/a",
  ],
])("with %j and the catalog's %j, %s is at %s", (storage, vended, location, url) => {
  expect(objectUrl(s3Of(storage, vended), location).href).toBe(url);
});

test.each(["s3://a@other.invalid/a", "s3://other.invalid:80/a", "s3://lake/../other/a", "s3://lake"])(
  "%s names no object",
  (location) => expect(() => objectUrl(s3Of({}, {}), location)).toThrow(),
);

test("the closest vended credentials sign a request, a busy server is asked again, and a refusal quotes nothing", async () => {
  const statuses = [503, 200, 403];
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const status = statuses.shift() ?? 404;
    response.writeHead(status).end(status === 200 ? "rows" : "<Code>AccessDenied</Code><Quoted>x</Quoted>");
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const vended = (prefix: string, id: string) => ({
    prefix,
    config: { "s3.access-key-id": id, "s3.secret-access-key": "secret", "s3.session-token": `${id}-token` },
  });
  const storage = storageOf(
    { endpoint, ...KEYS },
    { "storage-credentials": [vended("s3://lake", "wide"), vended("s3://lake/t", "close")] },
  );
  const read = (location: string) => text(storage.read(location, testLimits().signal));

  expect(await read("s3://lake/t/a")).toBe("rows");
  await expect(read("s3://other/a")).rejects.toThrow(
    /^The storage answered 403 \(AccessDenied\) for `s3:\/\/other\/a`\. Check the store's `storage` settings$/,
  );
  const signers = requests.map(({ headers }) => [
    /Credential=(\w+)/.exec(headers.authorization ?? "")?.[1],
    headers["x-amz-security-token"],
  ]);
  expect(signers).toEqual([
    ["close", "close-token"],
    ["close", "close-token"],
    ["own", undefined],
  ]);
});

test("the secret key is never shown, and is kept only for the same endpoint and key id", () => {
  const shown = redactStorage(KEYS);
  expect([shown, keepStorageSecrets(shown, KEYS)]).toEqual([{ accessKeyId: "own" }, KEYS]);
  expect(
    keepStorageSecrets({ ...shown, endpoint: "http://other.invalid" }, KEYS).secretAccessKey,
  ).toBeUndefined();
});
