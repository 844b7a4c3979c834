import assert from "node:assert/strict";
import { chromium, type Page } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "@/e2e/harness/chromium";
import type { GraphView } from "@/lib/model/lineage/nodes";
import { runEvent } from "@/lib/testing/lineage-events";
import { createPerson } from "@/lib/testing/people";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { type Benchmark, inTurns, median, ms, percentile, timed } from "./support/figures";
import { count } from "./support/scale";
import { projected } from "./support/servers";

const JOBS = 500;
const ROUNDS = 5;
const ROOT = "namespace=warehouse&name=table_0";

/** Each table feeds four jobs, and every ninth job also reads a table of another line. The last job only reads. */
async function sendGraph(tidegate: TidegateProcess): Promise<number> {
  const events = Array.from({ length: JOBS }, (_, at) => {
    const inputs = [at >> 2, ...(at % 9 === 8 ? [(at >> 2) - 1] : [])].map((table) => `table_${table}`);
    return runEvent(`build_${at + 1}`, inputs, at + 1 < JOBS ? [`table_${at + 1}`] : [], {
      eventTime: new Date(),
    });
  });
  await tidegate.api.post("/lineage/batch", events);
  await projected(tidegate);
  return (await tidegate.api.get<GraphView>(`/graph?type=dataset&${ROOT}&depth=20`)).nodes.length;
}

/** The time between frames while the graph is dragged, as the page itself sees it. */
const PAN = `(async () => {
  const fire = (on, type, y) =>
    on.dispatchEvent(new MouseEvent(type, { bubbles: true, view: window, clientX: 700, clientY: y, buttons: 1 }));
  const frames = [];
  fire(document.querySelector(".react-flow__pane"), "mousedown", 700);
  for (let step = 0, last = await new Promise(requestAnimationFrame); step < 60; step++) {
    fire(window, "mousemove", 700 - 15 * Math.min(step, 60 - step));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  fire(window, "mouseup", 700);
  return frames;
})()`;

/** From choosing a depth that takes in every node, until the last of them is placed. */
async function openWhole(page: Page, url: string, nodes: number): Promise<number> {
  await page.goto(`${url}/lineage?${ROOT}&depth=1&jobs=true`);
  await page.locator(".react-flow__node").first().waitFor();
  return timed(async () => {
    await page.getByLabel("Depth").selectOption("20");
    await page
      .locator(".react-flow__minimap-node")
      .nth(nodes - 1)
      .waitFor({ state: "attached" });
    await page.evaluate("new Promise(requestAnimationFrame)");
  });
}

export const graph: Benchmark = async () => {
  const tidegate = await spawnTidegate({ built: true });
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  try {
    const nodes = await sendGraph(tidegate);
    assert.equal(nodes, 2 * JOBS);
    const { cookie } = await createPerson(tidegate.url, "viewer");
    const frames: number[] = [];
    const { open } = await inTurns(ROUNDS, {
      async open() {
        // A new profile each time, so that no layout is cached.
        const page = await browser.newPage({
          viewport: { width: 1440, height: 900 },
          extraHTTPHeaders: { cookie },
        });
        const time = await openWhole(page, tidegate.url, nodes);
        frames.push(...(await page.evaluate<number[]>(PAN)));
        await page.close();
        return time;
      },
    });
    const work = `a graph of ${count(nodes)} nodes`;
    return [
      {
        work: `${work}: from click to usable`,
        measured: `slowest ${ms(Math.max(...open))}`,
        value: median(open),
        unit: " ms",
        target: { most: 2000 },
      },
      {
        work: `${work}: p95 of a frame while panning`,
        measured: `median ${ms(median(frames))}`,
        value: percentile(frames, 0.95),
        unit: " ms",
        target: { most: 34 },
      },
    ];
  } finally {
    await browser.close();
    await tidegate.stop();
  }
};
