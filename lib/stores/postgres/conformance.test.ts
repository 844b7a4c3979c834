import { test } from "vitest";
import { postgresHarness } from "@/lib/testing/postgres-harness";
import { expectDocumented } from "../conformance/documented";
import { describeConformance } from "../conformance/suite";
import { PostgresConfig } from "./config";
import { postgresDriver } from "./driver";

const storeAt = (settings: object) => postgresDriver.connect(PostgresConfig.parse(settings));

describeConformance("Postgres", postgresHarness);

test("the docs list the weaker guarantees of a store with no writer role", () => {
  expectDocumented(
    "Postgres, no writerRole",
    storeAt({ kind: "postgres", url: "postgresql://gate@localhost/db" }),
  );
});
