import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { db } from "@/lib/platform/db/client";
import { ADMIN_TOKEN } from "@/lib/testing/api";
import { dataset, runEvent, send } from "@/lib/testing/lineage";
import { clearLineage, dumpProjection } from "@/lib/testing/lineage-tables";
import { withTidegate } from "@/lib/testing/tidegate";
import { lineageCommand } from "./lineage";

// The server reads its limit as it starts.
beforeAll(() => void vi.stubEnv("TIDEGATE_LINEAGE_MAX_MB", "0.01"));
const tidegate = withTidegate();
const folder = mkdtempSync(join(tmpdir(), "tidegate-lineage-"));
beforeEach(clearLineage);
afterEach(() => vi.unstubAllEnvs());
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content?) {
  if (content !== undefined) writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function lineage(...args) {
  vi.stubEnv("TIDEGATE_URL", tidegate.url).stubEnv("TIDEGATE_TOKEN", ADMIN_TOKEN);
  const written = [];
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockImplementation((text) => written.push(text) > 0),
  );
  try {
    await lineageCommand().parseAsync(args, { from: "user" });
    return { output: written.join("").replaceAll(`${folder}/`, ""), code: process.exitCode ?? 0 };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
  }
}

test("import loads what it can, and names each refused event by file and line", async () => {
  const line = (job, rest?) => JSON.stringify(runEvent(job, ["a"], ["b"], rest));
  const lines = [
    line("one"),
    '{"job": {"name": "cut',
    "",
    '{"job": 3}',
    line("big", { pad: "x".repeat(20_000) }),
    line("two"),
  ];
  const { output, code } = await lineage(
    "import",
    file("a.ndjson", lines.join("\n")),
    file("b.json.gz", gzipSync(JSON.stringify([runEvent("three", ["b"], [])], null, 2))),
  );
  expect(output).toMatch(/a\.ndjson:2: .*not valid JSON.* line 2/);
  expect(output).toMatch(/a\.ndjson:4: .*names no job/);
  expect(output).toMatch(/a\.ndjson:5: .*body size limit/);
  expect(output).toContain("Imported 3 events, and refused 3.\nThe graph has 3 jobs, 3 runs and 2 datasets.");
  expect(code).toBe(1);
  await expect(lineage("import", file("missing.json"))).rejects.toThrow(
    /missing\.json: there is no such file/,
  );
});

test("an export gives the same projection in a database that knows neither its branches nor its arrival times", async () => {
  const branch = "wap_billing_aaaaaaaaaaaa";
  await db().pipeline.create({ data: { name: "billing", definition: {}, revision: 1 } });
  const place = { pipelineName: "billing", storeName: "s", target: "finance", branch, base: 0, revision: 1 };
  await db().publish.create({
    data: { id: "p", key: "1", attempt: 1, state: "published", openedBy: "t", ...place },
  });
  await send(
    tidegate.api,
    runEvent(`shop.${branch}.model`, [dataset("a", {}, "mysql://etl:hunter2@db")], [`shop.${branch}.orders`]),
    runEvent("untimed", ["shop.finance.orders"], [], { eventTime: undefined }),
    '{\n  "eventTime": "2026-01-01",\n  "dataset": {"name": "ice"},\n  "snapshot": 9007199254740993\n}',
  );
  const expected = await dumpProjection();
  expect((await lineage("export", file("all.ndjson.gz"))).output).toContain("Exported 3 events");
  const text = gunzipSync(readFileSync(file("all.ndjson.gz"))).toString();
  expect(text).not.toContain("hunter2");
  expect(text).toContain("9007199254740993");

  await lineage("import", file("again.ndjson", text.slice(text.indexOf("\n"))));
  expect(await db().lineageEvent.count()).toBe(3);

  await clearLineage();
  await db().publish.deleteMany();
  expect(await lineage("import", file("all.ndjson.gz"))).toMatchObject({ code: 0 });
  expect(await dumpProjection()).toEqual(expected);
  expect((await lineage("rebuild")).output).toContain("The graph has 2 jobs, 2 runs and 3 datasets.");
  expect(await dumpProjection()).toEqual(expected);
});
