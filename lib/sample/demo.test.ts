import { expect, onTestFinished, test } from "vitest";
import { newId } from "@/lib/platform/ids";
import { ADMIN_TOKEN, SECRET, testApi } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { clusterUrl, createDatabase, sql, urlFor } from "@/lib/testing/postgres";
import { READY } from "@/lib/testing/process";
import { API_SERVER, CLI } from "@/lib/testing/programs";

const SLOW = 300_000;

/** Tidegate's database, owned by a role that is no superuser. */
async function databaseOwnedBy(rights) {
  const database = await createDatabase();
  const role = { name: `owner_${newId()}`, password: newId() };
  await sql(
    clusterUrl(),
    `CREATE ROLE ${role.name} LOGIN ${rights} PASSWORD '${role.password}'; ALTER DATABASE ${database.name} OWNER TO ${role.name}`,
  );
  onTestFinished(async () => {
    await database.drop();
    await sql(clusterUrl(), `DROP ROLE ${role.name}`);
  });
  return { url: urlFor(database.name, role), role: role.name };
}

function serve(databaseUrl, ...args) {
  const child = startNode([API_SERVER, ...args], {
    PORT: "0",
    DATABASE_URL: databaseUrl,
    TIDEGATE_SECRET: SECRET,
    TIDEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
  });
  onTestFinished(async () => void (await child.signal("SIGKILL")));
  return child;
}

test(
  "a role that cannot create a database is told what to grant",
  async () => {
    const { url, role } = await databaseOwnedBy("");
    const child = serve(url, "--demo");
    expect(await child.exited).toBe(1);
    expect(child.output()).toContain(`ALTER ROLE ${role} CREATEDB CREATEROLE`);
  },
  SLOW,
);

test(
  "after kill -9 in the middle of a load there is one sample, and it works after a restart",
  async () => {
    const { url, role } = await databaseOwnedBy("CREATEDB CREATEROLE");
    const owned = () =>
      sql(
        clusterUrl(),
        "SELECT datname FROM pg_database WHERE datdba = $1::regrole AND datname LIKE 'sample%'",
        [role],
      );
    const killed = serve(url, "--demo");
    await killed.waitFor(/day 5 of 30/);
    await killed.signal("SIGKILL");
    expect(killed.output()).not.toMatch(READY);

    const loader = serve(url, "--demo");
    await loader.waitFor(READY);
    expect(loader.output()).not.toMatch(/tg_|session_token|postgresql:/);
    await loader.signal("SIGTERM");

    const [, address] = await serve(url).waitFor(READY);
    const api = testApi(address);
    const { database } = await api.get("/sample");
    expect(await owned()).toEqual([{ datname: database }]);
    expect((await api.get("/reliability")).gatePassRate.total).toBe(58);

    const [waiting] = (await api.get("/publishes?state=pending")).items;
    await api.post(`/publishes/${waiting.id}/approve`, { evidence: waiting.evidence });
    const tiers = () => sql(urlFor(database), "SELECT DISTINCT loyalty_tier FROM core.dim_customers");
    await expect.poll(tiers, { timeout: 30_000 }).toHaveLength(3);
    await expect.poll(() => api.get(`/publishes/${waiting.id}`)).toMatchObject({ state: "published" });
    await api.post(`/publishes/${waiting.id}/rollback`, { reason: "a trial" });
    await expect.poll(() => tiers().catch(String)).toContain('column "loyalty_tier" does not exist');
    await expect.poll(() => api.get(`/publishes/${waiting.id}`)).toMatchObject({ state: "rolled_back" });

    const env = { TIDEGATE_URL: address, TIDEGATE_TOKEN: ADMIN_TOKEN };
    const remove = startNode([CLI, "sample", "remove"], env);
    expect([await remove.exited, remove.output()]).toEqual([0, expect.stringContaining(database)]);
    expect(await owned()).toEqual([]);
  },
  SLOW,
);
