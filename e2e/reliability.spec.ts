import { expect, test } from "./harness/test";

test.use({ serveArgs: ["--demo"] });
test.setTimeout(240_000);

test("the sample's figures lead to their rows, and an admin removes the sample", async ({ page }) => {
  await page.goto("/reliability?days=90");
  const gate = page.getByRole("group", { name: "Gate pass rate" });
  await expect(gate).toContainText("87.9%");
  await expect(page.getByRole("table", { name: "Open incidents" }).getByRole("row")).toHaveCount(1 + 2);

  await gate.getByRole("link", { name: "51 of 58 keys passed their first audit" }).click();
  await page.getByLabel("Only those that did not pass").click();
  const audits = page.getByRole("table", { name: "First audits" });
  await expect(audits.getByText("Blocked")).toHaveCount(7);

  await page.getByLabel("Pipeline", { exact: true }).selectOption("sample_customers");
  await expect(gate).toContainText("10 of 11 keys");
  await page.reload();
  await expect(audits.getByText("Blocked")).toHaveCount(1);

  await page.goto("/reliability?from=2020-01-01&to=2020-01-31");
  await expect(gate).toContainText("no data");
  await expect(page.getByRole("group", { name: "MTTR" })).toContainText("no data");

  await page.getByRole("button", { name: "Remove the sample" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.waitForURL((url) => url.pathname !== "/reliability");
  await page.goto("/reliability");
  await expect(page.getByText("No data yet")).toBeVisible();
  await expect(page.getByRole("region", { name: "Sample data" })).toBeHidden();
});
