import { expect, test } from "vitest";
import { csvLine, toCsv } from "./csv";

test("separators, quotes and line ends stay inside their cell", () => {
  expect(toCsv(["a", "b"], [['x,"y"', "1\n2"]])).toBe('\uFEFFa,b\r\n"x,""y""","1\n2"\r\n');
  expect(csvLine([null, undefined, false, new Date(0), "a;b"])).toBe(
    ',,false,1970-01-01T00:00:00.000Z,"a;b"\r\n',
  );
});

test("text that a spreadsheet would run is defused, and a negative number is not", () => {
  expect(csvLine(["=1+1", " +1", "-x", "@team", "a=b", -1])).toBe(`"'=1+1","' +1","'-x","'@team",a=b,-1\r\n`);
  expect(csvLine(["-1.50", "-1+1", "-1\n"])).toBe(`-1.50,"'-1+1","'-1\n"\r\n`);
});
