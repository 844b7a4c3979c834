import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readPieces } from "./read-file";
import { Splitter } from "./split";

function split(text, size = text.length) {
  const splitter = new Splitter();
  const pieces = [];
  for (let at = 0; at < text.length; at += size) pieces.push(...splitter.push(text.slice(at, at + size)));
  return pieces.concat(...splitter.end());
}

async function read(bytes, encoding?) {
  const pieces = [];
  const oneByOne = Readable.from([...bytes].map((byte) => Buffer.of(byte)));
  for await (const piece of readPieces(oneByOne, encoding)) pieces.push(piece);
  return pieces;
}

const objects = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), { minLength: 1 });

test("events are found in any layout, wherever the reads end", () => {
  const layouts = fc.constantFrom(
    (events) => events.map((event) => JSON.stringify(event)).join("\r\n"),
    (events) => events.map((event) => JSON.stringify(event, null, 2)).join(""),
    (events) => JSON.stringify(events),
    (events) => JSON.stringify(events, null, "\t"),
    (events) => JSON.stringify(events, null, "\t").replaceAll("\t", ""),
  );
  const property = fc.property(objects, layouts, fc.integer({ min: 1, max: 50 }), (events, layout, size) => {
    expect(split(layout(events), size).map(({ text }) => JSON.stringify(JSON.parse(text)))).toEqual(
      events.map((event) => JSON.stringify(event)),
    );
  });
  fc.assert(property, { seed: 1 });
});

test("a line that is cut anywhere costs no other line", () => {
  const line = String.raw`{"job":{"name":"a\"{"},"inputs":[{"name":"b"},{"n":1}]}`;
  for (let cut = 1; cut < line.length; cut++) {
    const pieces = split(`${line}\n${line.slice(0, cut)}\n${line}\n`);
    expect(
      pieces.map((piece) => [piece.line, piece.text === line]),
      `cut at ${cut}`,
    ).toEqual([
      [1, true],
      [2, false],
      [3, true],
    ]);
  }
});

const TEXT = '{"a":"é注"}\r\n\r\n{"b":1}';

test.each([
  ["UTF-8 with a byte-order mark", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16", Buffer.from(TEXT, "utf16le").swap16()],
  ["gzip of UTF-16", gzipSync(Buffer.from(`\uFEFF${TEXT}`, "utf16le"))],
])("%s is read as the plain file is", async (_, bytes) => {
  expect(await read(bytes)).toEqual([
    { text: '{"a":"é注"}', line: 1 },
    { text: '{"b":1}', line: 3 },
  ]);
});

test("another encoding is never guessed, and is read once it is named", async () => {
  const bytes = Buffer.from('{"a":"é"}', "latin1");
  expect(await read(bytes)).toEqual([{ line: 1, fault: expect.stringContaining("--encoding") }]);
  expect(await read(bytes, "windows-1252")).toEqual([{ line: 1, text: '{"a":"é"}' }]);
});

test.each([
  ["list", Buffer.from('[{"a":1},')],
  ["gzip", gzipSync(TEXT).subarray(0, -4)],
])("a %s that is cut short says so", async (_, bytes) => {
  expect((await read(bytes)).at(-1).fault).toContain("cut short");
});
