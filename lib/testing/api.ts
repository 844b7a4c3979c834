export const ADMIN_TOKEN = "admin-token-for-tests-only-0123456789";
export const SECRET = "a-secret-for-tests-only-0123456789abcdef";

export type ApiReply<Body> = { status: number; body: Body; headers: Headers };

export type TestApi = {
  /** Any status. A string, bytes, a stream or a form goes as it is, and anything else as JSON. */
  call<Body = { error: { code: string; message: string } }>(
    method: string,
    path: string,
    body?: unknown,
  ): Promise<ApiReply<Body>>;
  /** These throw unless the reply is 2xx. */
  get<Body>(path: string): Promise<Body>;
  post<Body>(path: string, body?: unknown): Promise<Body>;
  put<Body>(path: string, body: unknown): Promise<Body>;
};

function encode(body: unknown): BodyInit | undefined {
  const asItIs =
    typeof body === "string" ||
    [Uint8Array, Blob, FormData, ReadableStream].some((kind) => body instanceof kind);
  return body === undefined || asItIs ? (body as BodyInit | undefined) : JSON.stringify(body);
}

/** Calls `/api/v1` at `url`, as the admin token unless other headers are given. */
export function testApi(
  url: string,
  headers: Record<string, string> = { authorization: `Bearer ${ADMIN_TOKEN}` },
): TestApi {
  return apiOf(async <Body>(method: string, path: string, body?: unknown): Promise<ApiReply<Body>> => {
    const init = { method, headers, body: encode(body), duplex: "half" };
    const response = await fetch(`${url}/api/v1${path}`, init);
    const isJson = /\bjson\b/.test(response.headers.get("content-type") ?? "");
    return {
      status: response.status,
      headers: response.headers,
      body: await response[isJson ? "json" : "text"](),
    };
  });
}

export function apiOf(call: TestApi["call"]): TestApi {
  const succeed = async <Body>(method: string, path: string, body?: unknown): Promise<Body> => {
    const reply = await call<Body>(method, path, body);
    if (reply.status >= 300)
      throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  };
  return {
    call,
    get: (path) => succeed("GET", path),
    post: (path, body) => succeed("POST", path, body),
    put: (path, body) => succeed("PUT", path, body),
  };
}
