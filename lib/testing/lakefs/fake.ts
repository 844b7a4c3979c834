import { hash, randomUUID } from "node:crypto";
import { type Served, serve } from "../serve";
import { differences, type FakeCommit, FakeRepository, Refusal, refuse } from "./fake-repository";

type Query = Record<string, string | undefined>;
type Call = { repo: FakeRepository; query: Query; body: Buffer };

const shown = ({ tree: _, ...commit }: FakeCommit) => commit;
const json = ({ body }: Call) => JSON.parse(String(body));

function page<Item>(items: Item[], keyOf: (item: Item) => string, { after, amount = "100" }: Query) {
  const start = items.findIndex((item) => keyOf(item) === after) + 1;
  const results = items.slice(start, start + Number(amount));
  const has_more = start + results.length < items.length;
  return { pagination: { has_more, next_offset: has_more ? keyOf(results.at(-1) as Item) : "" }, results };
}

function pageOfPaths(items: { path: string }[], query: Query) {
  const { prefix = "", delimiter } = query;
  const listed = new Map<string, { path: string }>();
  for (const item of items.filter(({ path }) => path.startsWith(prefix))) {
    const path = item.path.slice(0, delimiter ? item.path.indexOf(delimiter, prefix.length) + 1 : 0);
    const folder = { path, type: "prefix_changed", checksum: "", physical_address: "" };
    listed.set(path || item.path, path ? folder : item);
  }
  const sorted = [...listed.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return page(sorted, ({ path }) => path, query);
}

/** By method and path, in which each `*` is a ref. */
const ROUTES: Record<string, (call: Call, ref: string, other: string) => unknown> = {
  "GET ": () => ({ default_branch: "main", read_only: false }),
  "PUT /settings/branch_protection": (call) => {
    call.repo.protectedBranches = json(call).map(({ pattern }: { pattern: string }) => pattern);
  },

  "GET /branches": ({ repo, query }) => {
    const refs = [...repo.branches]
      .filter(
        ([id, { hidden }]) => id.startsWith(query.prefix ?? "") && (!hidden || query.show_hidden === "true"),
      )
      .map(([id, { commit }]) => ({ id, commit_id: commit.id }));
    return page(refs, ({ id }) => id, query);
  },
  "POST /branches": (call) => call.repo.createBranch(json(call).name, json(call).source, json(call).hidden),
  "GET /branches/*": ({ repo }, id) => ({ id, commit_id: repo.branch(id).commit.id }),
  "DELETE /branches/*": ({ repo }, id) => void (repo.branches.delete(id) || refuse(404, "branch not found")),
  "GET /branches/*/diff": ({ repo, query }, id) =>
    pageOfPaths(differences(repo.branch(id).commit.tree, repo.branch(id).tree), query),
  "POST /branches/*/commits": (call, id) => shown(call.repo.commit(id, json(call))),
  "POST /branches/*/revert": (call, id) => call.repo.revert(id, json(call).ref),

  "GET /tags": ({ repo, query }) =>
    page(
      [...repo.tags.keys()].map((id) => ({ id })),
      ({ id }) => id,
      query,
    ),
  "POST /tags": (call) => {
    const { id, ref } = json(call);
    if (call.repo.tags.has(id)) refuse(409, "tag already exists: not unique");
    call.repo.tags.set(id, call.repo.at(ref));
  },
  "GET /tags/*": ({ repo }, id) => ({
    id,
    commit_id: (repo.tags.get(id) ?? refuse(404, "tag not found")).id,
  }),
  "DELETE /tags/*": ({ repo }, id) => void (repo.tags.delete(id) || refuse(404, "tag not found")),

  "GET /commits/*": ({ repo }, id) => shown(repo.at(id)),
  "GET /refs/*/commits": ({ repo, query }, ref) =>
    page(repo.ancestors(repo.at(ref), query.first_parent === "true").map(shown), ({ id }) => id, query),
  "GET /refs/*/diff/*": ({ repo, query }, left, right) => {
    const from = query.type === "two_dot" ? repo.at(left) : repo.mergeBase(repo.at(left), repo.at(right));
    return pageOfPaths(differences(from.tree, repo.at(right).tree), query);
  },
  "GET /refs/*/merge/*": ({ repo }, a, b) => ({ base_commit_id: repo.mergeBase(repo.at(a), repo.at(b)).id }),
  "POST /refs/*/merge/*": async (call, source, id) => ({
    reference: (await call.repo.merge(source, id, json(call))).id,
  }),

  "GET /refs/*/objects/ls": ({ repo, query }, ref) =>
    pageOfPaths(
      [...repo.treeAt(ref)].map(([path, { bytes: _, ...stats }]) => ({ path, ...stats })),
      query,
    ),
  "GET /refs/*/objects": ({ repo, query }, ref) =>
    (repo.treeAt(ref).get(query.path ?? "") ?? refuse(404, "not found")).bytes ?? refuse(410, "No data"),
  "POST /branches/*/objects": ({ repo, query, body }, id) => {
    const stats = { physical_address: randomUUID(), checksum: hash("md5", body), size_bytes: body.length };
    repo.writable(id).tree.set(query.path ?? "", { ...stats, bytes: body });
  },
  "GET /branches/*/staging/backing": () => ({ physical_address: randomUUID() }),
  "PUT /branches/*/staging/backing": (call, id) => {
    const { staging, checksum, size_bytes } = json(call);
    call.repo.writable(id).tree.set(call.query.path ?? "", { ...staging, checksum, size_bytes });
  },
  "POST /branches/*/objects/copy": (call, id) => {
    const blob = call.repo.treeAt(json(call).src_ref).get(json(call).src_path) ?? refuse(404, "not found");
    call.repo.writable(id).tree.set(call.query.dest_path ?? "", { ...blob, physical_address: randomUUID() });
  },
  "POST /branches/*/objects/delete": (call, id) => {
    for (const path of json(call).paths) call.repo.writable(id).tree.delete(path);
    return { errors: [] };
  },
};

const PATTERNS = Object.entries(ROUTES).map(
  ([route, answer]) => [new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`), answer] as const,
);

/** The part of lakeFS's API that Tidegate and its tests call, in memory. `authorization` is the one header it accepts. */
export function startFakeLakefs(authorization: string): Promise<Served> {
  const repositories = new Map<string, FakeRepository>();

  async function answer(method: string, url: URL, body: Buffer): Promise<unknown> {
    const [, id, rest = ""] =
      /^\/api\/v1\/repositories(?:\/([^/]+)(.*))?$/.exec(url.pathname) ?? refuse(404, "");
    if (!id) {
      const { name } = JSON.parse(String(body));
      return void repositories.set(name, new FakeRepository(name));
    }
    const repo = repositories.get(id) ?? refuse(404, "repository not found");
    if (method === "DELETE" && !rest) return void repositories.delete(id);
    for (const [pattern, route] of PATTERNS) {
      const [isMatch, ref = "", other = ""] = pattern.exec(`${method} ${rest}`) ?? [];
      if (isMatch) return route({ repo, query: Object.fromEntries(url.searchParams), body }, ref, other);
    }
    return refuse(501, `The fake has no ${method} ${rest}`);
  }

  return serve(async ({ method = "", url = "", headers }, body, response) => {
    try {
      if (headers.authorization !== authorization) refuse(401, "error authenticating request");
      const reply = await answer(method, new URL(url, "http://fake"), body);
      response.end(typeof reply === "string" || reply instanceof Buffer ? reply : JSON.stringify(reply));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      response.writeHead(error.status).end(JSON.stringify({ message: error.message }));
    }
  });
}
