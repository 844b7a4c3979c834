import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensure } from "./step.mjs";

function project() {
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const base = mkdtempSync(join(tmpdir(), "tidegate-"));
  onTestFinished(() => rmSync(base, { recursive: true }));
  mkdirSync(join(base, "lib"));
  const run = vi.fn(async () => undefined);
  const saveAndBuild = async (file, content) => {
    writeFileSync(join(base, "lib", file), content);
    run.mockClear();
    await ensure({ doing: "Building", sources: ["lib"], stamp: "dist/.sources", run }, base);
    return run.mock.calls.length ? "built" : "skipped";
  };
  return { run, saveAndBuild };
}

test("a step runs again only when the content of a source changes", async () => {
  const { saveAndBuild } = project();
  expect(await saveAndBuild("a.ts", "1")).toBe("built");
  expect(await saveAndBuild("a.ts", "1")).toBe("skipped");
  expect(await saveAndBuild("a.test.ts", "1")).toBe("skipped");
  expect(await saveAndBuild("a.ts", "2")).toBe("built");
  expect(await saveAndBuild("b.ts", "")).toBe("built");
});

test("after a failure it runs again, even if the sources are changed back", async () => {
  const { run, saveAndBuild } = project();
  await saveAndBuild("a.ts", "good");
  run.mockRejectedValueOnce(new Error("syntax error"));
  await expect(saveAndBuild("a.ts", "bad")).rejects.toThrow("syntax error");
  expect(await saveAndBuild("a.ts", "good")).toBe("built");
});
