import { test as base, type Page } from "@playwright/test";
import type { Role } from "@/lib/model/access/actor";
import type { TestApi } from "@/lib/testing/api";
import { createPerson, type Person } from "@/lib/testing/people";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";

export { expect } from "@playwright/test";

type Fixtures = {
  /** Options of `tidegate serve`: `test.use({ serveArgs: ["--demo"] })`. */
  serveArgs: string[];
  /** Whom `page` is signed in as: `test.use({ role: "viewer" })`, or null for nobody. */
  role: Role | null;
  /** The built server, on an empty database of this test's own. */
  tidegate: TidegateProcess;
  /** Calls the API with the admin token. */
  api: TestApi;
  warehouse: Warehouse;
  /** Creates a user, and signs the page's browser context in as them. */
  signInAs(page: Page, role: Role): Promise<Person>;
};

export const test = base.extend<Fixtures>({
  serveArgs: [[], { option: true }],
  role: ["admin", { option: true }],

  tidegate: async ({ serveArgs }, use, testInfo) => {
    const tidegate = await spawnTidegate({ built: true, args: serveArgs });
    await use(tidegate);
    if (testInfo.status !== testInfo.expectedStatus)
      await testInfo.attach("server output", { body: tidegate.output() });
    await tidegate.stop();
  },

  baseURL: ({ tidegate }, use) => use(tidegate.url),
  api: ({ tidegate }, use) => use(tidegate.api),

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  warehouse: async ({}, use) => {
    const warehouse = await createWarehouse();
    await use(warehouse);
    await warehouse.drop();
  },

  signInAs: ({ tidegate: { url } }, use) =>
    use(async (page, role) => {
      const person = await createPerson(url, role);
      const [name = "", ...value] = person.cookie.split("=");
      await page.context().addCookies([{ name, value: value.join("="), url, httpOnly: true }]);
      return person;
    }),

  page: async ({ page, role, signInAs }, use) => {
    if (role) await signInAs(page, role);
    await use(page);
  },
});
