import type { PublishView } from "@/lib/model/publishes/publish";
import { createRepository } from "@/lib/testing/lakefs/repository";
import { expect, test } from "./harness/test";

test("an admin adds a lakeFS store, installs its hook from the page, and approves a merge", async ({
  page,
  api,
}) => {
  const lake = await createRepository();
  await page.goto("/settings/stores");
  await page.getByRole("button", { name: "Add store" }).first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("lake");
  await dialog.getByLabel("Kind").selectOption("lakefs");
  await dialog.getByLabel("Server URL").fill(lake.settings.url);
  await dialog.getByLabel("Repository").fill(lake.name);
  await dialog.getByLabel("Access key ID").fill(lake.settings.accessKeyId);
  await dialog.getByLabel("Secret access key").fill(lake.settings.secretAccessKey);
  await dialog.getByRole("button", { name: "Test and save" }).click();
  const card = page.getByRole("group", { name: "lake" });
  await expect(card).toContainText("The pre-merge hook is off");

  await card.getByRole("button", { name: "Edit" }).click();
  await dialog.getByLabel("Serve the pre-merge hook").check();
  await dialog.getByRole("button", { name: "Generate a secret" }).click();
  const secret = await dialog.getByLabel("Hook secret").inputValue();
  await dialog.getByRole("button", { name: "Test and save" }).click();
  await expect(card).toContainText("The store refuses a stale publish");
  await card.getByText("Install the hook in lakeFS").click();
  const file = await card.getByText("name: Tidegate").innerText();
  await lake.install("main", {
    path: "_lakefs_actions/tidegate.yaml",
    content: file.replace(/\{\{.*\}\}/, secret),
  });

  const tables = [{ name: "orders", key: ["id"] }];
  await api.put("/pipelines/sales", { name: "sales", store: "lake", target: "main", tables });
  const { id, branch } = await api.post<PublishView>("/pipelines/sales/publishes", { key: "day-1" });
  await lake.write(branch, "orders", [1, 2]);
  await api.post(`/publishes/${id}/submit`);
  expect(await lake.merge(branch, "main")).toBe(412);

  await page.goto(`/publishes/${id}`);
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("button", { name: "Approve and publish" }).click();
  await expect(page.getByText("Published to").first()).toBeVisible();
  expect(await lake.ids("main", "orders")).toEqual([1, 2]);
  await lake.stop();
});
