import { expect, test } from "./harness/test";

const WHITE = "rgb(255, 255, 255)";

test("the theme follows the system until one is chosen, and the choice outlasts a reload", async ({
  page,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/pipelines");
  await expect(page).toHaveTitle("Pipelines · Tidegate");
  const body = page.locator("body");
  await expect(body).not.toHaveCSS("background-color", WHITE);

  await page.getByRole("button", { name: "Test admin" }).click();
  await page.getByRole("menuitemradio", { name: "Light" }).click();
  await expect(body).toHaveCSS("background-color", WHITE);

  const reloaded = await page.reload();
  expect(await reloaded?.text()).toContain('data-theme="light"');
  await expect(body).toHaveCSS("background-color", WHITE);
});
