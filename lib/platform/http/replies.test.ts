import { expect, test } from "vitest";
import { attachment } from "./replies";

test("any name makes a plain file name", () => {
  const headers = attachment('a"\r\n注文/b', "csv", "text/csv");
  expect(headers["content-disposition"]).toBe('attachment; filename="a_b.csv"');
});
