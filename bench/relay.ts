import assert from "node:assert/strict";
import { range } from "es-toolkit";
import kafkajs, { type Kafka } from "kafkajs";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { spawnTidegate } from "@/lib/testing/process";
import { CLI } from "@/lib/testing/programs";
import { startBroker } from "@/peers/kafka/broker";
import { type Benchmark, inTurns, median, timed } from "./support/figures";

const RECORDS = 300_000;
const PARTITIONS = 3;
const ROUNDS = 3;
const EVERY_BAD = 200;

/** Of about 200 bytes. */
function payment(id: number) {
  const drawn = (id * 2_654_435_761) % 2 ** 32;
  const value = {
    id,
    amount: id % EVERY_BAD === 0 ? -1 : (drawn % 10_000) / 100,
    status: ["new", "paid", "returned"][drawn % 3],
    at: new Date(1.77e12 + id * 10).toISOString(),
    customer: { id: drawn % 50_000, country: "NO" },
    note: `Payment for the order ${drawn}, made by card in the web shop`,
  };
  return { key: `customer-${drawn % 50_000}`, value: JSON.stringify(value), headers: { source: "shop" } };
}

const producerOf = (kafka: Kafka, options = {}) =>
  kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner, ...options });

async function fill(kafka: Kafka, topic: string, round: number): Promise<void> {
  const producer = producerOf(kafka);
  await producer.connect();
  for (const first of range(round * RECORDS, (round + 1) * RECORDS, 2000))
    await producer.send({ topic, messages: range(first, first + 2000).map(payment) });
  await producer.disconnect();
}

/** kafkajs's own consumer and producer. They read no value, and commit only once. */
async function copyBare(kafka: Kafka, from: string, to: string): Promise<number> {
  const consumer = kafka.consumer({ groupId: "bare", maxBytesPerPartition: 900_000, maxWaitTimeInMs: 10 });
  const producer = producerOf(kafka, { transactionalId: "bare", idempotent: true, maxInFlightRequests: 1 });
  await Promise.all([
    producer.connect(),
    consumer.connect().then(() => consumer.subscribe({ topic: from, fromBeginning: true })),
  ]);
  const transaction = await producer.transaction();
  const offsets = new Map<number, string>();
  let [left, began] = [RECORDS, 0];
  await new Promise<void>((resolve, reject) => {
    const eachBatch: kafkajs.EachBatchHandler = async ({ batch: { partition, messages } }) => {
      began ||= performance.now();
      await transaction
        .send({ topic: to, messages: messages.map((message) => ({ ...message, partition })) })
        .catch(reject);
      offsets.set(partition, String(Number(messages.at(-1)?.offset) + 1));
      left -= messages.length;
      if (left === 0) resolve();
    };
    consumer.run({ autoCommit: false, eachBatch }).catch(reject);
  });
  const partitions = [...offsets].map(([partition, offset]) => ({ partition, offset }));
  await transaction.sendOffsets({ consumerGroupId: "bare", topics: [{ topic: from, partitions }] });
  await transaction.commit();
  const time = performance.now() - began;
  await Promise.all([consumer.disconnect(), producer.disconnect()]);
  return time;
}

const PIPELINE = {
  ...{ name: "payments", store: "events", target: "shop", approval: "auto", onUnusual: "show" },
  tables: [
    {
      ...{ name: "payments", load: "append", quarantine: true },
      checks: [
        { type: "not_null", column: "id" },
        { type: "sql", name: "no_repeats", query: "SELECT id FROM payments GROUP BY id HAVING count(*) > 1" },
        { type: "range", column: "amount", min: 0, tolerance: 0.01 },
        { type: "accepted_values", column: "status", values: ["new", "paid", "returned"] },
      ],
    },
  ],
};

/** The relay's time is that of the whole command, with its default batches, its audits and their findings. */
export const relay: Benchmark = async () => {
  const [broker, tidegate] = await Promise.all([startBroker([]), spawnTidegate()]);
  try {
    const kafka = new kafkajs.Kafka({ brokers: [broker.address], logLevel: kafkajs.logLevel.NOTHING });
    const admin = kafka.admin();
    const shadow = "shadow.shop.payments";
    const topics = [shadow, "bare"].map((topic) => ({ topic, numPartitions: PARTITIONS }));
    await admin.createTopics({ topics, waitForLeaders: false }).finally(() => admin.disconnect());
    await tidegate.api.put("/stores/events", { kind: "kafka", brokers: [broker.address] });
    await tidegate.api.put("/pipelines/payments", PIPELINE);

    const times = await inTurns(ROUNDS, {
      bare: (round) => fill(kafka, shadow, round).then(() => copyBare(kafka, shadow, "bare")),
      relay: () =>
        timed(async () => {
          const env = { TIDEGATE_URL: tidegate.url, TIDEGATE_TOKEN: ADMIN_TOKEN };
          const command = startNode([CLI, "relay", "payments", "--until-empty"], env);
          assert.equal(await command.exited, 0, command.output());
          const counts = [...command.output().matchAll(/published ([\d,]+) record/g)];
          const live = counts.reduce((sum, [, count = ""]) => sum + Number(count.replace(/,/g, "")), 0);
          assert.equal(live, RECORDS - RECORDS / EVERY_BAD);
        }),
    });
    const [gated, bare] = [median(times.relay), median(times.bare)];
    const rate = (time: number) => `${Math.round((RECORDS / time) * 1000).toLocaleString("en-US")}/s`;
    return [
      {
        work: "records relayed, against a bare transactional copy",
        measured: `${rate(gated)}, ${rate(bare)}`,
        value: bare / gated,
        target: { least: 0.5 },
      },
    ];
  } finally {
    await Promise.all([tidegate.stop(), broker.stop()]);
  }
};
