// Keeps this release's populated database, which lib/upkeep/backups/releases.test.ts holds later releases to.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PublishView } from "@/lib/model/publishes/publish";
import { packageRoot } from "@/lib/platform/paths";
import { visitPrivatePostgres } from "@/lib/platform/private-postgres/cluster";
import { ADMIN_TOKEN, SECRET, testApi } from "@/lib/testing/api";
import { startChild } from "@/lib/testing/child";
import { createHome, removeHome } from "@/lib/testing/home";
import { createPerson, createPipelineToken } from "@/lib/testing/people";
import { READY } from "@/lib/testing/process";
import bundlePrograms, { API_SERVER } from "@/lib/testing/programs";
import { backUp } from "@/lib/upkeep/backups/backup";
import { version } from "@/package.json";

const folder = join(packageRoot(), "lib", "upkeep", "backups", "fixtures", version);
const home = createHome();
await bundlePrograms();
const server = startChild(process.execPath, [API_SERVER, "--demo"], {
  PORT: "0",
  DATABASE_URL: undefined,
  TIDEGATE_HOME: home,
  TIDEGATE_SECRET: SECRET,
  TIDEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
});

try {
  const [, url = ""] = await server.waitFor(READY);
  const api = testApi(url);
  const { email } = await createPerson(url, "approver");
  const { token } = await createPipelineToken(url, ["sample_billing"]);
  const { items } = await api.get<{ items: PublishView[] }>("/publishes?limit=100");
  const publishes = [];
  for (const { id } of items) {
    const { key, state, evidence, results } = await api.get<PublishView>(`/publishes/${id}`);
    publishes.push({ id, key, state, evidence, results: results.length });
  }

  rmSync(folder, { recursive: true, force: true });
  await backUp(folder, { databaseUrl: (await visitPrivatePostgres(home)).url });
  writeFileSync(join(folder, "expected.json"), `${JSON.stringify({ email, token, publishes }, null, 2)}\n`);
  console.log(`Wrote ${folder}`);
} finally {
  await server.signal("SIGTERM");
  removeHome(home);
}
