import { createPerson } from "@/lib/testing/people";
import { expect, test } from "./harness/test";

test.use({ locale: "en-US" });

const FAILURES = ["orders", "people"].flatMap((table) =>
  ["has_id", "is_unique"].map((name) => ({ table, name, status: "fail" })),
);

test("uploaded failures show from the pipeline to its incidents, and typed days are kept", async ({
  page,
  api,
  tidegate,
}) => {
  await api.put("/pipelines/shop", { name: "shop" });
  const link = (name: string | RegExp) => page.getByRole("link", { name });

  await test.step("an upload gives a receipt", async () => {
    await page.goto("/pipelines/shop");
    await page.getByRole("button", { name: "Upload results" }).click();
    const results = [...FAILURES, { table: "orders", name: "is_fresh", status: "pass" }];
    const buffer = Buffer.from(JSON.stringify({ results }));
    await page.getByLabel("Result file").setInputFiles({ name: "run.json", mimeType: "text/json", buffer });
    await page.getByRole("button", { name: "Upload", exact: true }).click();
    await expect(page.getByRole("dialog", { name: "Results received" })).toContainText(
      /5 checks.*4 failed.*1 passed/,
    );
    await page.getByRole("button", { name: "Done" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("the pipeline links to its pass rates and its incidents", async () => {
    await expect(link("4 failing checks 2 open incidents")).toBeVisible();
    await link("20% (1 of 5)").click();
    await expect(page).toHaveURL(/reliability\?pipeline=shop/);
    await page.goto("/pipelines");
    await expect(page.getByText("1 with an open incident")).toBeVisible();
    await link("4 failing checks 2 open incidents").click();
    await expect(
      page.getByRole("table", { name: "Open incidents" }).getByRole("link", { name: "shop" }),
    ).toHaveCount(2);
  });

  await test.step("arrow keys on Assignee assign nobody", async () => {
    await Promise.all([1, 2].map(() => createPerson(tidegate.url, "approver")));
    await link("orders failed its checks").click();
    const assignee = page.getByLabel("Assignee");
    await expect(assignee.getByRole("option")).toHaveCount(4);
    for (const _ of [1, 2, 3]) await assignee.press("ArrowDown");
    const chosen = await assignee.inputValue();
    await page.getByRole("button", { name: "Assign", exact: true }).click();
    await expect(page.getByText("assigned it to")).toHaveCount(1);
    const incident = await api.get<{ timeline: { event: string }[] }>(new URL(page.url()).pathname);
    expect(incident).toMatchObject({ assignee: { id: chosen } });
    expect(incident.timeline.filter(({ event }) => event === "assign")).toHaveLength(1);
  });

  await test.step("a typed date is the date that is used", async () => {
    await page.goto("/reliability?from=2026-03-10&to=2026-03-20");
    const [first, last] = [page.getByLabel("First day"), page.getByLabel("Last day")];
    await first.pressSequentially("12252025");
    await last.pressSequentially("01152026");
    await expect(page).toHaveURL(/from=2025-12-25&to=2026-01-15/);
    await expect(page.getByRole("heading", { name: /Dec 25, 2025.*Jan 15, 2026/ })).toBeVisible();

    await first.fill("2026-02-01");
    await expect(page.getByText("The first day is after the last.")).toBeVisible();
    await expect(last).toHaveValue("2026-01-15");
  });
});
