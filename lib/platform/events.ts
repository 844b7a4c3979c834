import type { Tx } from "./db/client";

/** What a layer tells those above it, by name. The file that emits an event adds it here, with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: other files add its members.
export interface Events {}

type Listener<Event> = (tx: Tx, event: Event) => Promise<unknown>;

/** An event with no listener does not compile. */
export type Listeners = { [Name in keyof Events]: [Listener<Events[Name]>, ...Listener<Events[Name]>[]] };

let listeners: Listeners | undefined;

/** Replaces all the listeners at once, so that none can be registered twice. */
export function listen(all: Listeners): void {
  listeners = all;
}

/** Runs an event's listeners in order. What they do commits with `tx`, or not at all. */
export async function emit<Name extends keyof Events>(
  tx: Tx,
  name: Name,
  event: Events[Name],
): Promise<void> {
  if (!listeners)
    throw new Error(`Nothing listens to ${name}. Call listen(LISTENERS) first, as startServer does.`);
  for (const listener of listeners[name]) await listener(tx, event);
}
