import { newId } from "@/lib/platform/ids";
import { describeConformance } from "../conformance/suite";
import { ExternalConfig, externalDriver } from "./driver";

// The store moves no data, so this holds it only to handing the pipeline the right tables and version.
// What the gate does around that is in lib/publishes/operations/confirm.test.ts.
describeConformance("External", async () => {
  const tables = new Map<string, number[]>();
  const read = async (place: string, table: string) => [...(tables.get(`${place}/${table}`) ?? [])];
  return {
    store: externalDriver.connect(ExternalConfig.parse({ kind: "external" })),
    newPlace: async () => ({ target: newId(), tables: ["orders", "refunds", "users"] }),
    write: async ({ name }, table, ids) => void tables.set(`${name}/${table}`, ids),
    read,
    readBranch: ({ name }, table) => read(name, table),
    cutBranch: async () => newId(),
    lose: () => undefined,
    async carryOut({ target, version }) {
      for (const { name } of version.tables) tables.set(`${target}/${name}`, await read(version.id, name));
      return { kind: "applied", receipt: {} };
    },
  };
});
