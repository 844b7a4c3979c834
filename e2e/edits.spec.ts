import type { Page } from "@playwright/test";
import type { UserView } from "@/lib/model/access/users";
import type { PipelineView } from "@/lib/model/pipelines/pipeline";
import { createPerson } from "@/lib/testing/people";
import { createBilling } from "./harness/billing";
import { expect, test } from "./harness/test";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const sidebar = (page: Page) => page.getByRole("navigation", { name: "Main" });

test("the editor keeps unsaved text however it is left, and warns of a rule that nobody can meet", async ({
  page,
  api,
}) => {
  await api.put("/pipelines/billing", { name: "billing" });
  const yaml = page.getByLabel("Definition in YAML");
  const text = "name: billing\napprovers: { count: 3 }\n";
  await page.goto("/pipelines/billing");
  await page.getByRole("link", { name: "Edit" }).click();
  await yaml.fill(text);

  await sidebar(page).getByRole("link", { name: "Incidents" }).click();
  await page.waitForURL("**/incidents");
  await page.goBack();
  await expect(yaml).toHaveValue(text);
  await page.goBack();
  await api.put("/pipelines/billing", { name: "billing", owner: "finance" });
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(yaml).toHaveValue(text);

  await button(page, "Review and save").click();
  await expect(page.getByRole("dialog")).toContainText("nobody can meet this rule");
  await page.getByLabel("Replace revision 2").check();
  await button(page, "Save revision").click();
  await page.waitForURL(/tab=revisions/);
  await expect(page.getByText("nobody can meet this rule")).toBeVisible();

  await page.getByRole("link", { name: "Edit" }).click();
  await expect(yaml).toHaveValue(/count: 3/);
  await expect(page.getByText("Your unsaved text is back")).toBeHidden();
  await yaml.fill("name: billing\n");
  await button(page, "Cancel").click();
  await button(page, "Discard").click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(yaml).toHaveValue(/count: 3/);
});

test("a form leaves alone what another admin has changed since it opened", async ({
  page,
  api,
  tidegate,
}) => {
  const { id, email } = await createPerson(tidegate.url, "admin", "Leaver");
  await page.goto("/settings/users");
  await page.getByRole("row", { name: email }).getByRole("button", { name: "Edit" }).click();
  await api.call("PATCH", `/users/${id}`, { role: "viewer" });
  await page.getByLabel("Name").fill("Renamed");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const { items } = await api.get<{ items: UserView[] }>("/users");
  expect(items.find((user) => user.id === id)).toMatchObject({ name: "Renamed", role: "viewer" });

  const destination = { channel: "webhook", url: "http://127.0.0.1:9/hook" };
  await api.put("/destinations/on-call", destination);
  await page.goto("/settings/alerts");
  await button(page, "Edit").click();
  await api.put("/destinations/on-call", { ...destination, waitingAfter: "9h" });
  await page.getByLabel("Group for").fill("5s");
  await button(page, "Save destination").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await api.get("/destinations/on-call")).toMatchObject({ groupFor: "5s", waitingAfter: "9h" });

  await api.put("/stores/outside", { kind: "external", namespace: "snowflake://old" });
  await page.goto("/settings/stores");
  await button(page, "Edit").click();
  await api.put("/stores/outside", { kind: "external", namespace: "snowflake://new" });
  await button(page, "Test and save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await api.get("/stores/outside")).toMatchObject({ settings: { namespace: "snowflake://new" } });
});

test("someone outside a pipeline's rule is offered nothing that the rule keeps for others", async ({
  page,
  api,
  tidegate,
  warehouse,
}) => {
  const billing = await createBilling(api, warehouse);
  const live = await billing.publish("day-1", { orders: 1 });
  const { email } = await createPerson(tidegate.url, "approver", "Controller");
  const { definition } = await api.get<PipelineView>("/pipelines/billing");
  const tables = definition.tables.map((table) => ({ ...table, sharedWith: ["backfill"] }));
  const shared = { ...definition, tables };
  await api.put("/pipelines/billing", shared);
  await api.put("/pipelines/backfill", { ...definition, name: "backfill", approvers: { users: [email] } });
  await billing.load("day-2", { orders: 2 });
  const blocked = await billing.load("day-3", { orders: 2, nullBillingIds: 1 });
  const waiting = page.getByRole("region", { name: "Waiting for you" });

  await page.goto("/");
  await expect(waiting).toContainText("Nothing waits for you");
  await expect(sidebar(page)).not.toContainText("pending");
  for (const [path, action] of [
    [`/publishes/${blocked.id}`, /^Waive/],
    [`/publishes/${live.id}`, /^Roll back/],
    [`/publishes/${live.id}/rollback-plan`, /^Run plan/],
  ] as const) {
    await page.goto(path);
    await expect(page.getByText(`Only ${email} may waive`)).toBeVisible();
    await expect(page.getByRole("button", { name: action })).toHaveCount(0);
  }
  await page.goto("/pipelines/billing?tab=definition");
  await expect(page.getByText("Shared with backfill")).toBeVisible();

  await api.put("/pipelines/backfill", { ...definition, name: "backfill" });
  await page.goto("/");
  await expect(waiting.getByRole("link", { name: "day-2" })).toBeVisible();
  await expect(sidebar(page)).toContainText("1 pending");
});
