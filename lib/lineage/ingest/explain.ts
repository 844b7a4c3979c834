import type { NodeQuery } from "@/lib/model/lineage/nodes";
import type { LineageEvent } from "../events/event";

const DAY_MS = 24 * 60 * 60 * 1000;

type Outcome = { subject: NodeQuery | null; receivedAt: Date; lastRunAt: Date | null };

/** The reasons why an event that was accepted and projected may not show where its sender looks. */
export function explainEvent(event: LineageEvent, { subject, receivedAt, lastRunAt }: Outcome): string[] {
  const { job, run, inputs, outputs, time } = event;
  const notes: string[] = [];
  if (job && inputs.length + outputs.length === 0) {
    notes.push(
      `It names no input and no output, so it adds no edge.${run ? " Another event of its run may." : ""}`,
    );
  }
  if (!job) notes.push("It describes a dataset and names no job, so it adds no edge.");
  if (job && subject && subject.name !== job.name) {
    notes.push(`Its job is named after a branch, so it is shown as \`${subject.name}\`.`);
  }
  if (run && time !== undefined && lastRunAt && lastRunAt.getTime() - time > 30 * DAY_MS) {
    notes.push(
      "It is more than 30 days older than its job's latest run, so its edges show only in a time window.",
    );
  }
  if (time !== undefined && time - receivedAt.getTime() > DAY_MS) {
    notes.push("Its `eventTime` lies in the future, so it hides later runs. Check the sender's clock.");
  }
  return notes;
}
