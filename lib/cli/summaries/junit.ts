import type { ResultView } from "@/lib/model/audits/results";
import { plural, storable } from "@/lib/model/common/text";
import type { PublishView } from "@/lib/model/publishes/publish";
import type { State } from "@/lib/model/publishes/states";
import { printable } from "../client/terminal";

const CLEARED: readonly State[] = ["would_pass", "pending", "publishing", "published"];

type Outcome = "failure" | "error" | "skipped" | "passed";
type Case = { classname: string; name: string; outcome: Outcome; message: string };

/** Safe in an attribute and in an element. XML has no way to write most control characters. */
function xml(text: string): string {
  return storable(text)
    .split(/\r?\n/)
    .map(printable)
    .join("\n")
    .replace(/[\uFFFE\uFFFF]/g, "\uFFFD")
    .replace(/[&<>"'\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A case fails only if it stands in the way, so a warning or a waived check passes, with its message. */
function outcomeOf({ blocks, status }: ResultView): Outcome {
  if (blocks) return status === "error" ? "error" : "failure";
  return status === "skipped" ? "skipped" : "passed";
}

function caseOf(pipeline: string, result: ResultView): Case {
  const { table, name, status, waived, failedRows, message } = result;
  const heading = [status, waived && "waived", failedRows && plural(failedRows, "failing row")];
  return {
    classname: table === null ? pipeline : `${pipeline}.${table}`,
    name,
    outcome: outcomeOf(result),
    message: status === "pass" ? "" : `${heading.filter(Boolean).join(", ")}. ${message ?? ""}`.trim(),
  };
}

function toElement({ classname, name, outcome, message }: Case): string {
  const start = `    <testcase classname="${xml(classname)}" name="${xml(name)}"`;
  if (!message) return `${start}/>`;
  const inside =
    outcome === "passed"
      ? `<system-out>${xml(message)}</system-out>`
      : `<${outcome} message="${xml(message)}">${xml(message)}</${outcome}>`;
  return `${start}>${inside}</testcase>`;
}

/** One case for each result, and one for the gate, which fails even when the writer did and no check ran. */
export function toJunit(publish: PublishView, url: string, caveat?: string): string {
  const { pipeline, key, state, verdict, results } = publish;
  const gate: Case = {
    classname: pipeline,
    name: "gate",
    outcome: CLEARED.includes(state) ? "passed" : "failure",
    message: [verdict, caveat, url].filter(Boolean).join("\n"),
  };
  const cases = [gate, ...results.map((result) => caseOf(pipeline, result))];
  const count = (wanted: Outcome): number => cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${xml(`${pipeline} / ${key}`)}" ${totals} skipped="${count("skipped")}">`,
    ...cases.map(toElement),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
