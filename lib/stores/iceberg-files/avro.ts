import avro from "avsc";
import { decompress as unzstd } from "fzstd";
import { snappyUncompress } from "hysnappy";
import { z } from "zod";
import { UnreadableTable } from "../engines/lake";

const SYNC_BYTES = 16;
const SNAPPY_CHECKSUM_BYTES = 4;

/** Manifests hold snapshot ids, which do not fit in a double. */
const LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === "bigint",
  compare: (a: bigint, b: bigint) => Math.sign(Number(a - b)),
});

export const avroType = (schema: unknown): avro.Type =>
  avro.Type.forSchema(schema as avro.Schema, {
    wrapUnions: false,
    typeHook: (part) => (part === "long" || (part as { type?: unknown }).type === "long" ? LONG : undefined),
  });

function unsnappy(block: Buffer): Uint8Array {
  // It starts with its length, seven bits to a byte.
  const digits = block.subarray(0, block.findIndex((byte) => byte < 0x80) + 1);
  const length = digits.reduceRight((length, byte) => length * 0x80 + (byte & 0x7f), 0);
  return snappyUncompress(block.subarray(0, -SNAPPY_CHECKSUM_BYTES), length);
}

const codec =
  (unpack: (block: Buffer) => Uint8Array): avro.Codec =>
  (block, done) => {
    Promise.resolve(block)
      .then(unpack)
      .then((bytes) => done(null, Buffer.from(bytes)), done);
  };

const CODECS = {
  ...avro.streams.BlockDecoder.defaultCodecs(),
  snappy: codec(unsnappy),
  zstandard: codec((block) => unzstd(block)),
};

/** The records of an Avro file, with each `long` as a bigint. */
export async function readAvro<Row>(row: z.ZodType<Row>, bytes: Buffer, name: string): Promise<Row[]> {
  const decoder = new avro.streams.BlockDecoder({ codecs: CODECS, parseHook: avroType });
  const records: unknown[] = [];
  let sync: Buffer | undefined;
  try {
    await new Promise((resolve, reject) => {
      decoder.on("metadata", (_type, _codec, header: { sync: Buffer }) => {
        sync = header.sync;
      });
      decoder.on("data", (record) => records.push(record));
      decoder.on("error", reject).on("end", resolve).end(bytes);
    });
    // The decoder takes a file that is cut short for one with fewer records.
    if (!sync?.equals(bytes.subarray(-SYNC_BYTES))) throw new Error("it is cut short");
    return z.array(row).parse(records);
  } catch (error) {
    const cause = error instanceof Error && !(error instanceof z.ZodError) ? ` (${error.message})` : "";
    throw new UnreadableTable(`\`${name}\` is not a valid Iceberg manifest${cause}`);
  }
}
