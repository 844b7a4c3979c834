// How far ahead of the clock a time may be, and still not count as in the future.

export const CLOCK_SKEW_SECONDS = 5 * 60;

/** A date, or a time with no zone, may be local to wherever it was written: up to 14 hours ahead of UTC. */
export const ZONELESS_SKEW_SECONDS = 14 * 3600 + CLOCK_SKEW_SECONDS;
