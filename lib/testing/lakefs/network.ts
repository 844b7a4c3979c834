import { PAGE_SIZE } from "@/lib/stores/conformance/harness";
import { type Served, serve } from "../serve";

/** Stands in for one request. `send` passes it on; to throw is to cut the connection. */
export type Meddler = (send: () => Promise<Response>) => Promise<Response>;

export type Network = Served & {
  /** For the next merge of an operation into its target. */
  onMerge(meddler: Meddler): void;
};

const OUR_MERGE = /\/refs\/tidegate-merge-\w+\/merge\//;

/** What lies between Tidegate and lakeFS. It keeps every page short, so that any server has to page. */
export async function startNetwork(server: string): Promise<Network> {
  let next: Meddler | undefined;
  const served = await serve(async (request, body, response) => {
    const url = new URL(server + request.url);
    if (url.searchParams.has("amount")) url.searchParams.set("amount", String(PAGE_SIZE));
    const headers = ["authorization", "content-type", "range"].flatMap((name): [string, string][] =>
      request.headers[name] ? [[name, String(request.headers[name])]] : [],
    );
    const send = () =>
      fetch(url, { method: request.method, headers, body: body.length > 0 ? body : undefined });
    const meddler = OUR_MERGE.test(url.pathname) ? next : undefined;
    if (meddler) next = undefined;
    const reply = await (meddler ? meddler(send) : send());
    response.writeHead(reply.status).end(Buffer.from(await reply.arrayBuffer()));
  });
  return {
    ...served,
    onMerge(meddler) {
      next = meddler;
    },
  };
}
