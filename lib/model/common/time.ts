import { z } from "zod";

export const Time = z.iso.datetime();

const [EARLIEST, LATEST] = [Date.parse("0001-01-01T00:00:00Z"), Date.parse("9999-12-31T23:59:59.999Z")];

/** A time from outside. ISO 8601 allows the year 0, and an offset can reach 10000: Postgres takes neither from us. */
export const GivenTime = z.iso
  .datetime({ offset: true, error: "must be a time such as 2030-01-31T00:00:00Z", abort: true })
  .refine(
    (time) => Date.parse(time) >= EARLIEST && Date.parse(time) <= LATEST,
    "must lie in the years 1 to 9999",
  );
