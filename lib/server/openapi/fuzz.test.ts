import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import type { ApiDocument } from "@/lib/model/api/document";
import { damaged, mangled, mangledRuns, mistyped } from "@/lib/testing/files";
import { dataset, runEvent } from "@/lib/testing/lineage-events";
import { batch, type Call, event, upload } from "@/lib/testing/oversize";
import { withTidegate } from "@/lib/testing/tidegate";

// Through HTTP and down to Postgres, which refuses some values that a parser alone would pass.

const tidegate = withTidegate();

const EVENT = runEvent(
  "load",
  [dataset("raw", { symlinks: { identifiers: [{ namespace: "postgres://u:p@host", name: "alias" }] } })],
  [
    dataset("orders", {
      schema: { fields: [{ name: "id", type: "int", fields: [{ name: "part" }] }] },
      columnLineage: {
        fields: { id: { inputFields: [{ namespace: "warehouse", name: "raw", field: "id" }] } },
      },
      dataQualityAssertions: { assertions: [{ assertion: "not_null", column: "id", success: false }] },
      outputStatistics: { rowCount: 5, size: 50 },
      tags: { tags: [{ key: "tier", value: "1" }] },
    }),
  ],
  {
    run: {
      runId: "run",
      facets: {
        parent: { job: { namespace: "jobs", name: "dag" }, run: { runId: "parent" } },
        nominalTime: { nominalStartTime: "2026-03-01T00:00:00Z" },
        errorMessage: { message: "password=x" },
      },
    },
  },
);
const RESULTS = {
  results: [
    { name: "a", status: "fail", table: "t", failedRows: 1, value: 0.5, at: "2026-03-01 00:00:00+01" },
  ],
};

beforeAll(async () => {
  await tidegate.api.put("/pipelines/limits", { name: "limits" });
  await tidegate.api.post("/lineage", EVENT);
});

async function noneFails(calls: fc.Arbitrary<Call>, runs: number): Promise<void> {
  const property = fc.asyncProperty(calls, async (call) => {
    expect((await tidegate.api.call(...call)).status).toBeLessThan(500);
  });
  await fc.assert(property, mangledRuns(runs));
}

test("no mangled event or batch gives a 500, or is set aside by the projection", async () => {
  const times = mistyped([
    "2026-03-01T00:00:00.123456+01:00[Europe/Paris]",
    "0001-01-01",
    "9999-12-31 23:59:59Z",
  ]);
  const names = mistyped(["jdbc:postgresql://u:p@h:5432/d?password='x'", "jdbc:oracle:thin:u/p@h"]);
  const events = fc.oneof(
    { arbitrary: mangled(EVENT), weight: 4 },
    { arbitrary: damaged(gzipSync(JSON.stringify(EVENT))), weight: 1 },
    {
      arbitrary: fc.tuple(times, names).map(([eventTime, name]) => runEvent(name, [name], [], { eventTime })),
      weight: 2,
    },
  );
  await noneFails(fc.oneof(events.map(event), mangled([EVENT, EVENT]).map(batch)), 40);
  await expect.poll(() => tidegate.api.get("/stats")).toMatchObject({ pendingEvents: 0 });
  expect(await tidegate.api.get("/stats")).toMatchObject({ setAsideEvents: 0 });
  expect((await tidegate.api.call("GET", "/lineage/events?limit=500")).status).toBe(200);
});

test("no mangled result file or form gives a 500", async () => {
  const form = `--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n${JSON.stringify(RESULTS)}\r\n--b--\r\n`;
  const asForm = (text: string) => new Blob([text], { type: "multipart/form-data; boundary=b" });
  expect((await tidegate.api.call(...upload(asForm(form)))).status).toBe(200);
  const forms = mistyped([form], ["--b", "\r\n--b\r\n", "\r\n"]).map(asForm);
  await noneFails(
    fc.oneof(mangled(RESULTS), forms, damaged(gzipSync(JSON.stringify(RESULTS)))).map(upload),
    40,
  );
});

const KNOWN: Record<string, string> = {
  namespace: "jobs",
  name: "load",
  job: "load",
  runId: "run",
  type: "job",
  direction: "upstream",
};
const UUID = "00000000-0000-4000-8000-000000000000";
const VALUES = [
  ...[
    "1",
    "2147483648",
    "9".repeat(18),
    "9".repeat(19),
    "1e30",
    "1_1",
    "1_2147483648",
    UUID,
    `upstream:${UUID}`,
  ],
  ...[
    `1_${UUID}`,
    `${"9".repeat(14)}_a`,
    `-${"9".repeat(14)}_1`,
    `${"9".repeat(15)}_${UUID}`,
    "UTC",
    "30d",
    "999999w",
  ],
  ...[
    "0000-01-01T00:00:00Z",
    "9999-12-31T23:59:59-23:59",
    "2026-03-01",
    "0000-01-01",
    "9999-12-31",
    "true",
    "%",
    "\\",
  ],
];

test.each(["0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59"])("the time %s gets 400", async (time) => {
  for (const path of ["/graph?type=job&namespace=jobs&name=load&", "/actions?", "/reliability?"]) {
    expect((await tidegate.api.call("GET", `${path}from=${time}`)).status, path).toBe(400);
  }
});

type Place = { route: string; given: Record<string, string>; name: string };

/** Each query parameter of each route that reads, with what else that route needs. */
async function queryPlaces(): Promise<Place[]> {
  const { paths } = await tidegate.api.get<ApiDocument>("/openapi.json");
  return Object.entries(paths).flatMap(([path, { get }]) => {
    const query = get?.parameters.filter((parameter) => parameter.in === "query") ?? [];
    const given = Object.fromEntries(
      query.flatMap(({ name, required }) => (required ? [[name, KNOWN[name] ?? "a"]] : [])),
    );
    const route = path.replace("/api/v1", "").replace(/\{\w+\}/g, "limits");
    return query.map(({ name }) => ({ route, given, name }));
  });
}

const asking = ({ route, given, name }: Place, value: string): Call => [
  "GET",
  `${route}?${new URLSearchParams({ ...given, [name]: value })}`,
];

test("a cursor that holds a time out of range gives no 500", async () => {
  const failed: Call[] = [];
  for (const place of (await queryPlaces()).filter(({ name }) => name === "cursor")) {
    for (const cursor of [
      `-${"9".repeat(14)}_1`,
      `${"9".repeat(15)}_${UUID}`,
      `-${"9".repeat(15)}_${UUID}`,
    ]) {
      if ((await tidegate.api.call(...asking(place, cursor))).status >= 500)
        failed.push(asking(place, cursor));
    }
  }
  expect(failed).toEqual([]);
});

test("no value of any query parameter, cursors among them, gives a 500", async () => {
  const values = fc.oneof(fc.constantFrom(...VALUES), mistyped(VALUES));
  const places = fc.constantFrom(...(await queryPlaces()));
  await noneFails(
    fc.tuple(fc.noBias(places), fc.noBias(values)).map(([place, value]) => asking(place, value)),
    100,
  );
});
