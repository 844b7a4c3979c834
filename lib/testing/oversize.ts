import { gzipSync } from "node:zlib";
import { MEGABYTE } from "@/lib/platform/http/replies";
import type { TestApi } from "./api";
import { runEvent } from "./lineage-events";

/** A request. The upload route needs the pipeline `limits`. */
export type Call = [method: string, path: string, body?: unknown];

export const event = (body: unknown): Call => ["POST", "/lineage", body];
export const batch = (body: unknown): Call => ["POST", "/lineage/batch", body];
export const upload = (body: unknown): Call => ["POST", "/pipelines/limits/audits", body];
export const definition = (body: unknown): Call => ["PUT", "/pipelines/limits", body];
export const draft = (yaml: string): Call => ["POST", "/definitions/preview", { yaml }];

export const listOf = <Item>(length: number, item: (at: number) => Item): Item[] =>
  Array.from({ length }, (_, at) => item(at));

export function formOf(...files: (string | Uint8Array)[]): FormData {
  const form = new FormData();
  for (const [at, file] of files.entries()) form.append(`file${at}`, new Blob([file as BlobPart]));
  return form;
}

/** The status of a reply, and its complaint. The editor's route gives faults in a 200, which count as a 400. */
export async function outcomeOf(api: TestApi, call: Call): Promise<{ status: number; message: string }> {
  type Body = { error?: { message: string }; faults?: { message: string }[] };
  const { status, body } = await api.call<Body>(...call);
  const [fault] = body.faults ?? [];
  return fault ? { status: 400, message: fault.message } : { status, message: body.error?.message ?? "" };
}

/** A body that is sent for as long as it is taken, up to `megabytes`, with no length declared. */
export function undeclared(megabytes: number): ReadableStream<Uint8Array> {
  const piece = Buffer.alloc(MEGABYTE, " ");
  let left = megabytes;
  return new ReadableStream({
    pull: (controller) => (left-- > 0 ? controller.enqueue(piece) : controller.close()),
  });
}

const laughs = (step: (at: number) => string): string =>
  ["k0: &k0 { a: x }", ...listOf(30, (at) => `k${at + 1}: &k${at + 1} ${step(at)}`)].join("\n");

export type Oversize = { input: string; call(): Call; refusal: RegExp };

/** Input that asks for far more time or memory than its size, for a server whose body size limit is `megabytes`. */
export function oversizeInputs(megabytes: number): Oversize[] {
  const size = Math.floor(megabytes * (60 / 64) * MEGABYTE);
  const small = 1_900_000;
  const filled = (bytes: number, unit: string, start = ""): Buffer =>
    Buffer.concat([Buffer.from(start), Buffer.alloc(bytes, unit)]);
  // Members of a gzip file add up, so this is a gigabyte.
  const bomb = (): Buffer => Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MEGABYTE, " "))));
  const hugeKeys = (bytes: number): string =>
    `{${listOf(bytes / 20_010, (at) => `"${String(at).padStart(20_000, "k")}":0`)}}`;
  const json = (name: string, send: (body: unknown) => Call, bytes: number): Oversize[] => [
    { input: `${name} of [`, call: () => send(filled(bytes, "[")), refusal: /nesting limit/ },
    {
      input: `${name} of 0,`,
      call: () => send(filled(bytes, "0,", "[")),
      refusal: /JSON values|batch length/,
    },
    { input: `${name} of NaN`, call: () => send(filled(bytes, "NaN", "[")), refusal: /line 1/ },
    { input: `${name} of blank lines`, call: () => send(filled(bytes, "\n", "[")), refusal: /line \d/ },
    { input: `${name} of escapes`, call: () => send(filled(bytes, "\\n", '["')), refusal: /not valid JSON/ },
    { input: `${name} with no end`, call: () => send(undeclared(2 * megabytes)), refusal: /body size limit/ },
  ];
  const yaml = (input: string, text: () => string, refusal: RegExp): Oversize => ({
    input: `YAML of ${input}`,
    call: () => draft(text()),
    refusal,
  });
  const part = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n\r\n';
  const rawForm = (bytes: Buffer): Call =>
    upload(new Blob([bytes as BlobPart], { type: "multipart/form-data; boundary=b" }));
  return [
    ...json("an event", event, size),
    ...json("a batch", batch, size),
    ...json("a result file", upload, size),
    ...json("a JSON body", definition, small),
    { input: "an event of huge keys", call: () => event(hugeKeys(size)), refusal: /key length limit/ },
    { input: "a result file of huge keys", call: () => upload(hugeKeys(size)), refusal: /key length limit/ },
    { input: "a gzip bomb as an event", call: () => event(bomb()), refusal: /body size limit/ },
    { input: "a gzip bomb as a result file", call: () => upload(bomb()), refusal: /body size limit/ },
    { input: "a gzip bomb in a form", call: () => upload(formOf("{}", bomb())), refusal: /body size limit/ },
    { input: "a result file of lines", call: () => upload(filled(size, "0\n")), refusal: /100000 lines/ },
    { input: "a form of empty parts", call: () => rawForm(filled(size, part)), refusal: /8 parts/ },
    {
      input: "a form of one header",
      call: () => rawForm(Buffer.concat([filled(size, "h", "--b\r\n"), Buffer.from("\r\n--b--")])),
      refusal: /header size limit/,
    },
    {
      input: "a definition of empty tables",
      call: () => definition({ name: "limits", tables: listOf(50_000, (at) => ({ name: `t${at}` })) }),
      refusal: /1000 tables/,
    },
    yaml("aliases that multiply", () => laughs((at) => `[*k${at}, *k${at}]`), /alias limit/),
    yaml("merges that multiply", () => laughs((at) => `{ <<: [*k${at}, *k${at}] }`), /alias limit/),
    yaml("a long text, aliased", () => `a: &a ${"x".repeat(1e6)}\nb: [${"*a,".repeat(5000)}]`, /written out/),
    yaml("[", () => "[".repeat(small), /nesting limit/),
    yaml("0,", () => `[${"0,".repeat(small / 2)}`, /YAML tokens/),
    yaml("keys", () => listOf(40_000, (at) => `k${at}: 0`).join("\n"), /name: is required/),
    yaml("documents", () => "---\n".repeat(small / 5), /YAML documents/),
    yaml("spaces", () => `a: [\n${" ".repeat(small)}`, /not valid YAML/),
  ];
}

/** A valid event, as text, with this JSON in a facet. The facet's own value is four levels deep. */
export const eventHolding = (json: string): string =>
  JSON.stringify(runEvent("limits", [], [], { run: { runId: "r", facets: { a: { b: "?" } } } })).replace(
    '"?"',
    json,
  );
