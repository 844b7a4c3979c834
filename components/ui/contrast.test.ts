import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const css = readFileSync(new URL("../../app/globals.css", import.meta.url), "utf8");
const TONES = ["accent", "success", "warning", "danger", "orange", "violet"];
const SURFACES = ["canvas", "surface", "subtle", "hover"];

function luminance(token, theme) {
  const values = css.match(new RegExp(`--color-${token}: (.*);`))[1].match(/[0-9a-f]{6}/g);
  const [red, green, blue] = (theme === "dark" ? values.at(-1) : values[0]).match(/../g).map((hex) => {
    const channel = Number.parseInt(hex, 16) / 255;
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const pairs = [
  ...["ink", "muted", ...TONES].flatMap((text) => SURFACES.map((surface) => [text, surface])),
  ...TONES.flatMap((tone) =>
    ["ink", "muted", "accent", "danger", tone].map((text) => [text, `${tone}-soft`]),
  ),
  ...["accent", "success", "danger"].map((tone) => ["white", `${tone}-solid`]),
];

test.each(["light", "dark"])("every text colour meets WCAG AA in the %s theme", (theme) => {
  const faint = pairs.filter((pair) => {
    const [one, other] = pair.map((token) => luminance(token, theme) + 0.05);
    return Math.max(one / other, other / one) < 4.5;
  });
  expect(faint).toEqual([]);
});
