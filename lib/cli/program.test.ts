import { expect, test } from "vitest";
import { GUIDES, leavesOf } from "./help";
import { createProgram } from "./program";

const leaves = leavesOf(createProgram());

test("every guide is of a command that exists", () => {
  expect(leaves.map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(GUIDES)));
});

test.each(leaves)("%s explains all that it takes, and has --json and a guide", (name, command) => {
  const unexplained = [...command.options, ...command.registeredArguments].filter(
    ({ description }) => !description,
  );
  expect(unexplained.map((one) => one.name())).toEqual([]);
  expect(command.options.some(({ long }) => long === "--json")).toBe(name !== "serve");
  expect(GUIDES).toHaveProperty([name]);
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
