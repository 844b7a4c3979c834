import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE } from "./docs";

const pages = [
  ...readdirSync("."),
  ...readdirSync("docs", { recursive: true }).map((file) => `docs/${file}`),
  ...readdirSync("examples").map((example) => `examples/${example}/README.md`),
].filter((file) => file.endsWith(".md") && existsSync(file));
const proseOf = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

test.each(REFERENCE)("%s is up to date, as `npm run docs` leaves it", (path, text) => {
  const unpadded = (page) => page.replace(/ +/g, " ").replace(/-{3,}/g, "---");
  expect(unpadded(readFileSync(path, "utf8"))).toBe(unpadded(text));
});

test("every link leads to a file, and to a heading in it", () => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  expect(pages.flatMap(linksOf).filter(isBroken)).toEqual([]);
});

test("the index lists every page of the manual", () => {
  const listed = ["docs/README.md", ...linksOf("docs/README.md").map(({ target }) => target)];
  expect(pages.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
});
