import { newId } from "@/lib/platform/ids";
import { basicAuthorization } from "@/lib/stores/http";
import { startFakeLakefs } from "./fake";
import { startNetwork } from "./network";

export const HOOK_SECRET = "a-hook-secret-for-tests-only-0123456789";

type Listing<Item> = { results: Item[] };

export type TestRepository = Awaited<ReturnType<typeof createRepository>>;

/**
 * A new repository, and a client of it that shares no code with the store. It is on the server that
 * TIDEGATE_TEST_LAKEFS_URL names, as http://KEY:SECRET@127.0.0.1:8000, and otherwise on the fake.
 */
export async function createRepository() {
  const real = process.env.TIDEGATE_TEST_LAKEFS_URL;
  const { origin, username, password } = new URL(real || "http://key:a-secret-key-for-tests@fake");
  const [accessKeyId, secretAccessKey] = [decodeURIComponent(username), decodeURIComponent(password)];
  const authorization = basicAuthorization(accessKeyId, secretAccessKey);
  const fake = real ? undefined : await startFakeLakefs(authorization);
  const server = fake?.url ?? origin;
  const network = await startNetwork(server);
  const name = `test-${newId()}`;

  async function send(method: string, path: string, body?: object | string): Promise<Response> {
    const isObject = typeof body === "string" || body instanceof Uint8Array;
    return fetch(`${server}/api/v1/repositories${path}`, {
      method,
      headers: { authorization, "content-type": isObject ? "application/octet-stream" : "application/json" },
      body: isObject ? (body as BodyInit) : JSON.stringify(body),
    });
  }
  async function call(method: string, path: string, body?: object | string): Promise<string> {
    const reply = await send(method, `/${name}${path}`, body);
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${await reply.text()}`);
    return reply.text();
  }
  const get = async <Reply>(path: string): Promise<Reply> => JSON.parse(await call("GET", path));
  const at = (path: string) => `path=${encodeURIComponent(path)}`;

  await send("POST", "", { name, storage_namespace: `local://${name}` });

  const repository = {
    name,
    network,
    /** The body of `PUT /stores/{name}`. */
    settings: { kind: "lakefs", url: network.url, repository: name, accessKeyId, secretAccessKey },

    async cut(source: string, branch = `b-${newId()}`): Promise<string> {
      await call("POST", "/branches", { name: branch, source });
      return branch;
    },
    head: async (branch: string) => (await get<{ commit_id: string }>(`/branches/${branch}`)).commit_id,
    commit: (branch: string) => call("POST", `/branches/${branch}/commits`, { message: "By hand" }),
    protect: (pattern: string) => call("PUT", "/settings/branch_protection", [{ pattern }]),
    /** These two give the status. */
    merge: async (source: string, target: string, metadata = {}) =>
      (await send("POST", `/${name}/refs/${source}/merge/${target}`, { metadata })).status,
    revert: async (branch: string, ref: string) =>
      (await send("POST", `/${name}/branches/${branch}/revert`, { ref, parent_number: 1 })).status,
    mergeBase: async (a: string, b: string) =>
      (await get<{ base_commit_id: string }>(`/refs/${a}/merge/${b}`)).base_commit_id,
    async refs(): Promise<string[]> {
      const lists = ["/branches?show_hidden=true&amount=1000", "/tags?amount=1000"].map(
        get<Listing<{ id: string }>>,
      );
      return (await Promise.all(lists)).flatMap(({ results }) => results.map(({ id }) => id));
    },

    put: (branch: string, path: string, content: string | Uint8Array) =>
      call("POST", `/branches/${branch}/objects?${at(path)}`, content),
    /** An object that is listed but has no data, as garbage collection leaves it. */
    async putCollected(branch: string, path: string): Promise<void> {
      const backing = `/branches/${branch}/staging/backing?${at(path)}`;
      await call("PUT", backing, { staging: await get(backing), checksum: "0123abcd", size_bytes: 5 });
    },
    async remove(branch: string, prefix: string): Promise<void> {
      const paths = await repository.paths(branch, prefix);
      if (paths.length > 0) await call("POST", `/branches/${branch}/objects/delete`, { paths });
    },
    async paths(ref: string, prefix = ""): Promise<string[]> {
      const query = `amount=1000&prefix=${encodeURIComponent(prefix)}`;
      return (await get<Listing<{ path: string }>>(`/refs/${ref}/objects/ls?${query}`)).results.map(
        ({ path }) => path,
      );
    },
    text: (ref: string, path: string) => call("GET", `/refs/${ref}/objects?${at(path)}`),

    /** Adds a file for each id, under a new name as Spark would, so that lakeFS sees no conflict in a mix. */
    async append(branch: string, table: string, ids: (number | null)[]): Promise<void> {
      for (const id of ids)
        await repository.put(
          branch,
          `${table}/part-${newId()}.csv`,
          id === null ? "id,note\n,no id\n" : `id\n${id}\n`,
        );
    },
    async write(branch: string, table: string, ids: (number | null)[]): Promise<void> {
      await repository.remove(branch, `${table}/`);
      await repository.append(branch, table, ids);
    },
    async ids(ref: string, table: string): Promise<number[]> {
      const files = await Promise.all(
        (await repository.paths(ref, `${table}/`)).map((path) => repository.text(ref, path)),
      );
      return files.map((file) => Number.parseInt(file.split("\n")[1] ?? "", 10)).sort((a, b) => a - b);
    },

    /** Commits an action file. A test's server need not have the secret's variable, so the secret goes in the file. */
    async install(branch: string, { path, content }: { path: string; content: string }): Promise<void> {
      await repository.put(branch, path, content.replace(/\{\{.*\}\}/, HOOK_SECRET));
      await repository.commit(branch);
    },
    async stop(): Promise<void> {
      await call("DELETE", "");
      network.stop();
      fake?.stop();
    },
  };
  return repository;
}
