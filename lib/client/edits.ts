import { isPlainObject } from "es-toolkit";

// A form must not write back what it only showed: someone else may have changed that since it opened.

type Fields = Record<string, unknown>;

/** `latest`, with the fields that were edited since the form was `opened`. */
export function withEdits<Shape extends object>(opened: Shape, edited: Shape, latest: Shape): Shape {
  const [before, after, merged] = [opened, edited, { ...latest }] as [Fields, Fields, Fields];
  for (const key of Object.keys({ ...before, ...after })) {
    const [was, now, theirs] = [before[key], after[key], merged[key]];
    if (JSON.stringify(was) === JSON.stringify(now)) continue;
    merged[key] =
      isPlainObject(was) && isPlainObject(now) && isPlainObject(theirs) ? withEdits(was, now, theirs) : now;
  }
  return merged as Shape;
}
