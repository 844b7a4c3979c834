import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "es-toolkit";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { damaged, mangled, mangledRuns, mistyped } from "@/lib/testing/files";
import { duckDbOver, lakeOf, linesOf, objectsOf, parquetOf, testLimits } from "@/lib/testing/lake-files";
import { framedVector } from "@/lib/testing/vectors";
import { folderBucket } from "./buckets/folder-bucket";
import { parseListing } from "./buckets/listing";
import { readState } from "./engines/delta/state";
import { vectorOf } from "./engines/delta/vector";
import { UnreadableTable } from "./engines/lake";
import { positionsIn, unframed } from "./engines/vectors";
import { markOf, readPointer } from "./prefixes/pointer";

const unlessUnreadable = (error: unknown): undefined => {
  if (!(error instanceof UnreadableTable)) throw error;
};

const RUNS = "d1d33964 0100000000000000 00000000 3b300000 01 0000 0400 0200 0500 0200 0a00 0100";

test.each([
  ["a list", unframed(framedVector(3, 9, 20, 21, 400), "f")],
  ["runs", Buffer.from(RUNS.replaceAll(" ", ""), "hex")],
])("a damaged deletion vector of %s deletes as many rows as its table says, or is refused", (_, whole) => {
  const deleted = (bytes) => new Set([...positionsIn(bytes, 5, "f")].flat()).size;
  expect(deleted(whole)).toBe(5);
  const property = fc.property(damaged(whole), (bytes) => {
    const [error, count] = attempt(() => deleted(bytes));
    if (error) unlessUnreadable(error);
    else expect(count).toBe(5);
  });
  fc.assert(property, mangledRuns(300));
});

test("a mangled vector in a Delta log deletes as many rows as it says, or is refused", async () => {
  const inline = {
    storageType: "i",
    pathOrInlineDv: "^Bg9^0rr910000000000iXQKl0rr91000315c8Xg0@@Sc",
    sizeInBytes: 36,
    cardinality: 2,
  };
  const [object] = objectsOf({ v: framedVector(3, 9) });
  async function deleted(deletionVector) {
    const vector = vectorOf({ path: "f", deletionVector }, () => object);
    return vector ? [...positionsIn(await vector.read(testLimits().signal), vector.count, "f")].flat() : [];
  }
  const inFile = { ...inline, storageType: "u", pathOrInlineDv: "ab^-aqEH.-t@S}K{vb[*k^", offset: 0 };
  expect([await deleted(inline), await deleted(inFile)].flat()).toEqual([3, 9, 3, 9]);
  const property = fc.asyncProperty(fc.oneof(mangled(inline), mangled(inFile)), async (bytes) => {
    const [, descriptor] = attempt(() => JSON.parse(String(bytes)));
    fc.pre(descriptor?.cardinality === 2 && typeof (descriptor.pathOrInlineDv ?? "") === "string");
    expect((await deleted(descriptor).catch(unlessUnreadable))?.length ?? 2).toBe(2);
  });
  await fc.assert(property, mangledRuns(100));
});

test("a damaged or misshapen Delta checkpoint gives its files, or is refused", async () => {
  const filesIn = async (bytes) => {
    const log = objectsOf({ [`_delta_log/${"0".repeat(20)}.checkpoint.parquet`]: bytes });
    return (await readState(log, testLimits().signal)).files.size;
  };
  const head = "SELECT {minReaderVersion: 1} AS protocol, {schemaString: '{}'} AS metaData";
  const adding = (file) => parquetOf(`${head} UNION ALL BY NAME SELECT ${file} AS add FROM range(2)`);
  for (const misshapen of [await parquetOf("SELECT 1 AS id"), await adding("{size: 1}"), await adding("1")])
    await expect(filesIn(misshapen)).rejects.toThrow("not a valid part of a Delta log");

  const whole = await adding("{path: 'part-' || range}");
  expect(await filesIn(whole)).toBe(2);
  const property = fc.asyncProperty(damaged(whole), async (bytes) => {
    await filesIn(bytes).catch((error) => error.message.includes(".checkpoint.") || unlessUnreadable(error));
  });
  await fc.assert(property, mangledRuns(10));
});

test("a listing gives its objects whole, and no part of it passes for all", () => {
  const xml = `<?xml version="1.0"?><ListBucketResult><IsTruncated>false</IsTruncated>${["a&amp;b", "é"]
    .map((key, at) => `<Contents><Key>${key}</Key><ETag>"${at}"</ETag><Size>${at}</Size></Contents>`)
    .join("")}</ListBucketResult>`;
  expect(parseListing(xml).objects).toEqual([
    { key: "a&b", size: 0, etag: '"0"' },
    { key: "é", size: 1, etag: '"1"' },
  ]);
  for (let size = 0; size < xml.length; size++) expect(() => parseListing(xml.slice(0, size))).toThrow();
  const lacking = fc.constantFrom(...xml.match(/<(Key|Size)>.*?<\/\1>/g)).map((tag) => xml.replace(tag, ""));
  const property = fc.property(fc.oneof(mistyped([xml]), lacking), (text) => {
    const [, listing] = attempt(() => parseListing(text));
    if (!listing) return;
    expect(new Set(listing.objects.map(({ key }) => key)).size).toBe(2);
    for (const { key, size } of listing.objects) expect(key && Number.isSafeInteger(size)).toBe(true);
  });
  fc.assert(property, mangledRuns(300));
});

test("a mangled pointer is read or refused", async () => {
  const root = await mkdtemp(join(tmpdir(), "tidegate-pointer-"));
  onTestFinished(() => rm(root, { recursive: true }));
  await mkdir(join(root, "shop"));
  const bucket = folderBucket(root);
  const pointer = {
    operation: "op1",
    tables: { orders: { location: `${root}/shop/orders/`, partitionBy: ["day"], publish: null } },
  };
  async function marksOf(bytes) {
    await writeFile(join(root, "shop", "current.json"), bytes);
    const { tables } = await readPointer(bucket, "shop");
    return Promise.all([...tables.values()].map((entry) => markOf(bucket, entry)));
  }
  expect(await marksOf(`\uFEFF${JSON.stringify(pointer)}\r\n`)).toHaveLength(1);
  const property = fc.asyncProperty(mangled(pointer), async (bytes) => {
    await marksOf(bytes).catch(unlessUnreadable);
  });
  await fc.assert(property, mangledRuns(50));
});

test("a damaged Parquet or CSV file gives rows, or an error in words", async () => {
  const files = {
    "a.parquet": await parquetOf("SELECT range AS id, [range::text] AS tags FROM range(3)"),
    "a.csv": Buffer.from('id,tags\n0,"a,""b"""\n1,\n2,c\n'),
  };
  const read = (name, bytes) => linesOf(duckDbOver(lakeOf({ t: { [`day=1/${name}`]: bytes } })), "FROM t");
  for (const [name, whole] of Object.entries(files)) {
    expect(await read(name, whole)).toHaveLength(3);
    const property = fc.asyncProperty(damaged(whole), async (bytes) => {
      // A slip of ours would be a TypeError, a SyntaxError or a RangeError.
      await read(name, bytes).catch((error: Error) => expect(error.name, error.message).toBe("Error"));
    });
    await fc.assert(property, mangledRuns(5));
  }
});
