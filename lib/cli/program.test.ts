import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GUIDES, leavesOf } from "./help";
import { createProgram } from "./program";

const leaves = leavesOf(createProgram());
const manual = readFileSync("docs/cli.md", "utf8");

test("every guide is of a command that exists", () => {
  expect(leaves.map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(GUIDES)));
});

test.each(leaves)("%s explains all that it takes, has --json, and is in the manual", (name, command) => {
  const unexplained = [...command.options, ...command.registeredArguments].filter(
    ({ description }) => !description,
  );
  expect(unexplained.map((one) => one.name())).toEqual([]);
  expect(command.options.some(({ long }) => long === "--json")).toBe(name !== "serve");
  expect(manual).toContain(`\`${name}`);
});

test.each(Object.entries(GUIDES))("the examples of %s are accepted", async (name, { examples }) => {
  for (const example of examples) {
    const program = createProgram();
    const [, command] = leavesOf(program).find(([leaf]) => leaf === name);
    let ran = false;
    command.exitOverride().action(() => {
      ran = true;
    });
    await program.parseAsync(`${name} ${example.replace(/>.*/, "")}`.match(/"[^"]*"|\S+/g), { from: "user" });
    expect(ran).toBe(true);
  }
});
