import { expect, onTestFinished, test } from "vitest";
import { createWarehouse } from "@/lib/testing/warehouse";
import { PostgresConfig } from "./config";
import { inTransaction } from "./connection";

const ROWS = 2000;

// An equality that counts its calls, in a sequence, and that Postgres may join by hash.
const COUNTED = `
  CREATE SEQUENCE public.calls;
  CREATE FUNCTION public.same(int, int) RETURNS boolean IMMUTABLE STRICT COST 1 LANGUAGE plpgsql
    AS $$BEGIN PERFORM nextval('public.calls'); RETURN $1 = $2; END$$;
  CREATE OPERATOR public.=== (FUNCTION = public.same, LEFTARG = int, RIGHTARG = int, COMMUTATOR = OPERATOR(public.===),
    RESTRICT = eqsel, JOIN = eqjoinsel, HASHES);
  CREATE OPERATOR CLASS public.counted FOR TYPE int USING hash AS OPERATOR 1 public.===, FUNCTION 1 hashint4(int);
  CREATE TABLE public.one AS SELECT generate_series(1, ${ROWS}) AS id;
  CREATE TABLE public.other AS TABLE public.one;
  ANALYZE public.other;
  GRANT ALL ON public.calls, public.one, public.other TO PUBLIC`;

test("looking for a row that is not there does not compare each row with every other", async () => {
  const { admin, store, drop } = await createWarehouse();
  onTestFinished(drop);
  await admin.sql(COUNTED);
  const strays = `SELECT FROM public.one
                  WHERE NOT EXISTS (SELECT FROM public.other WHERE other.id OPERATOR(public.===) one.id)`;
  const anyStrays = () => inTransaction(PostgresConfig.parse(store), (session) => session.exists(strays));

  expect(await anyStrays()).toBe(false);
  const [calls] = await admin.sql<{ count: number }>("SELECT last_value::int AS count FROM public.calls");
  expect(calls?.count).toBeLessThan(2 * ROWS);
  await admin.sql("INSERT INTO public.one VALUES (0)");
  expect(await anyStrays()).toBe(true);
});
