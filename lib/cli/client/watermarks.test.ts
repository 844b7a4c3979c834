import { expect, test } from "vitest";
import { parseProposal } from "./watermarks";

const NAMES = ["last_order", "cursor"];

test.each(["last_order=2026-01-07\ncursor=a=b\n", '{"last_order": "2026-01-07",\n"cursor": "a=b"}'])(
  "a proposal reads the same however a shell saved it: %j",
  (text) => {
    const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    for (const bytes of [Buffer.from(text), Buffer.from(windows), Buffer.from(windows, "utf16le")])
      expect(parseProposal(bytes, NAMES)).toEqual({ last_order: "2026-01-07", cursor: "a=b" });
  },
);

test("the last line for a name counts, an empty value proposes nothing, and a bare value is refused", () => {
  const read = (text: string) => parseProposal(Buffer.from(text), NAMES);
  expect(read("")).toEqual({});
  expect(read("cursor=1\n\nCURSOR=2\nlast_order=")).toEqual({ cursor: "2", last_order: null });
  expect(() => read("2026-01-07")).toThrow("must be NAME=VALUE");
});
