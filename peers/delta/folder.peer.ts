import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/lib/platform/paths";
import { duckDbOver, type Folder, lakeOf, testLimits } from "@/lib/testing/lake-files";
import { runProgram } from "../support/programs";
import { pythonTools } from "../support/python";

test("DuckDB reads the rows that delta-rs does, from the whole log or from a checkpoint on", async () => {
  const bin = await pythonTools(join(packageRoot(), "examples", "external", "requirements.txt"));
  const root = await mkdtemp(join(tmpdir(), "tidegate-delta-"));
  onTestFinished(() => rm(root, { recursive: true }));
  const script = join(packageRoot(), "peers", "delta", "write_history.py");
  const { stdout, output } = await runProgram(join(bin, "python"), [script, root]);
  const seen: unknown[][] = JSON.parse(stdout || "[]");
  expect(
    seen.map(([id]) => id),
    output,
  ).toEqual([1, 3, 4, 5]);

  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  for (const lost of [/checkpoint/, /0[012]\.json$/]) {
    const folder: Folder = {};
    for (const path of paths.filter((path) => !lost.test(path)))
      folder[relative(root, path)] = await readFile(path);
    const sql = "SELECT id, region, day, tags[1].n FROM t ORDER BY id";
    const { rows } = await duckDbOver(lakeOf({ t: folder })).query(sql, testLimits());
    expect(rows).toEqual(seen.map((row) => row.map((value) => (value === null ? null : String(value)))));
  }
});
