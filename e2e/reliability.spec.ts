import { expect, test } from "./harness/test";

test.use({ serveArgs: ["--demo"], timezoneId: "Asia/Kolkata" });
test.setTimeout(240_000);

test("the sample leads from the overview to an incident, a check and each figure's rows", async ({
  page,
}) => {
  const link = (name: string | RegExp) => page.getByRole("link", { name });
  const table = (name: string) => page.getByRole("table", { name, exact: true });

  await test.step("the person on call takes an incident, and follows it upstream", async () => {
    await page.goto("/");
    await expect(
      page.getByText(/1 publish waits for approval.*1 pipeline is late.*3 incidents are open/),
    ).toBeVisible();
    await expect(table("Late pipelines")).toContainText("sample_revenue");
    await link("sample_billing was blocked").click();
    await page.getByRole("button", { name: "Acknowledge" }).click();
    await page.getByLabel("Assignee").selectOption({ label: "Test admin" });
    await page.getByLabel("Note", { exact: true }).fill("Waiting for the <billing> sync.");
    await page.getByRole("button", { name: "Add note" }).click();
    await expect(page.getByRole("region", { name: "Timeline" }).getByRole("list")).toContainText(
      /acknowledged it.*assigned it to Test admin.*Waiting for the <billing> sync\./,
    );

    await link("An earlier incident").click();
    await expect(page.getByRole("heading", { name: "raw.orders failed its checks" })).toBeVisible();
    await page.getByRole("button", { name: "Close by hand" }).click();
    await page.getByLabel("Reason").fill("The check is retired.");
    await page.getByRole("button", { name: "Close the incident" }).click();
    await expect(page.getByText("so it is not in MTTR")).toBeVisible();
    await link("not_null_billing_id").click();
    await expect(page.getByText("It passed 30 of its last 32 runs")).toBeVisible();
    await link("Overview").click();
    await expect(table("Incidents assigned to you")).toContainText("sample_billing was blocked");
  });

  await test.step("figures lead to their rows", async () => {
    await page.goto("/reliability?days=90");
    const gate = page.getByRole("group", { name: "Gate pass rate" });
    await expect(gate).toContainText("84.5%");
    await expect(page.getByRole("group", { name: "MTTR" })).toContainText("9 incidents ended");
    await link("1 version rolled back").click();
    await expect(table("Versions that were rolled back")).toBeInViewport();
    await expect(table("Versions that were rolled back")).toContainText("reports.weekly_revenue");

    await link("49 of 58 keys passed their first audit").click();
    await page.getByLabel("Only those that did not pass").click();
    await expect(table("First audits").getByText("Blocked")).toHaveCount(9);
    await page.getByLabel("Owner", { exact: true }).selectOption("data-platform");
    await expect(gate).toContainText("8 of 11 keys");
    await page.reload();
    await expect(table("First audits").getByText("Blocked")).toHaveCount(3);
  });

  await test.step("an empty window has no data", async () => {
    await page.goto("/reliability?from=2020-01-01&to=2020-01-31");
    await expect(page.getByRole("group").getByText("no data", { exact: true })).toHaveCount(10);
  });

  await test.step("without the sample, the overview is a checklist", async () => {
    await page.getByRole("button", { name: "Remove the sample" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
    await page.waitForURL((url) => url.pathname !== "/reliability");
    await page.goto("/");
    await expect(link("Add a store")).toBeVisible();
    await page.goto("/reliability");
    await expect(page.getByText("No data yet")).toBeVisible();
    await expect(page.getByRole("region", { name: "Sample data" })).toBeHidden();
  });
});
