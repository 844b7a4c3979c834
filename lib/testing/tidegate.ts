import { afterAll, beforeAll } from "vitest";
import { router } from "@/lib/server/router";
import { startServer } from "@/lib/server/server";
import { ADMIN_TOKEN, SECRET, type TestApi, testApi } from "./api";
import { createTidegateDatabase } from "./postgres";

export type TestTidegate = { url: string; databaseUrl: string; api: TestApi };

/**
 * Runs Tidegate inside this test file's process, on an empty database: the API, ingest and the
 * worker, with no pages. The fields are there once the first test starts.
 */
export function withTidegate(createDatabase = createTidegateDatabase): TestTidegate {
  const tidegate = {} as TestTidegate;
  let stop: (() => Promise<void>) | undefined;
  beforeAll(async () => {
    const database = await createDatabase();
    Object.assign(process.env, {
      DATABASE_URL: database.url,
      TIDEGATE_SECRET: SECRET,
      TIDEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
    });
    const server = await startServer({ host: "127.0.0.1", port: 0, app: router() });
    Object.assign(tidegate, { url: server.url, databaseUrl: database.url, api: testApi(server.url) });
    stop = () => server.stop().then(database.drop);
  });
  afterAll(() => stop?.());
  return tidegate;
}
