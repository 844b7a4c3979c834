import fc from "fast-check";
import { expect, test } from "vitest";
import { Prisma } from "@/lib/generated/prisma/client";
import { clusterUrl, sql } from "@/lib/testing/postgres";
import { rows } from "./rows";

test("any text reaches Postgres as it is", async () => {
  const tricky = fc.constantFrom('"', "\\", ",", "{", "}", " ", "NULL", "'", "é", "\n");
  const texts = [undefined, ...fc.sample(fc.string({ unit: tricky }), { seed: 1, numRuns: 500 })];
  const given = texts.map((text, at) => ({ at, text, json: JSON.stringify([text]) }));
  const query = Prisma.sql`SELECT * FROM ${rows(given, { at: "int", text: "text", json: "jsonb" })}`;
  expect(await sql(clusterUrl(), query.text, query.values)).toEqual(
    texts.map((text = null, at) => ({ at, text, json: [text] })),
  );
});
