import { newId } from "@/lib/platform/ids";
import type { StoreHarness } from "@/lib/stores/conformance/harness";
import { LakefsConfig } from "@/lib/stores/lake/lakefs/config";
import { lakefsDriver } from "@/lib/stores/lake/lakefs/driver";
import type { Operation, Store } from "@/lib/stores/store";
import { serve } from "../serve";
import { createRepository, HOOK_SECRET, type TestRepository } from "./repository";

export type LakefsHarness = StoreHarness & { repository: TestRepository; stop(): Promise<void> };

/** The store with no Tidegate around it. Its hook is served here, for whichever operation was applied. */
export async function lakefsHarness({ hook }: { hook: boolean }): Promise<LakefsHarness> {
  const repository = await createRepository();
  const settings = { ...repository.settings, hook, hookSecret: hook ? HOOK_SECRET : undefined };
  const plain = lakefsDriver.connect(LakefsConfig.parse(settings));
  const sent = new Map<string | undefined, Operation>();
  const store: Store = {
    ...plain,
    apply(operation, watch) {
      sent.set(operation.id, operation);
      return plain.apply(operation, watch);
    },
  };
  const gate = await serve(async (_request, body, response) => {
    const call = store.hook?.read(JSON.parse(String(body)));
    const operation = sent.get(call?.operationId);
    const objection = operation ? await call?.objection(operation) : "No such operation.";
    response.writeHead(objection ? 412 : 200).end(objection);
  });

  return {
    store,
    repository,
    async newPlace() {
      const target = await repository.cut("main", `live-${newId()}`);
      if (store.hook)
        await repository.install(target, store.hook.file(`${gate.url}/stores/suite/hook`, [target]));
      return { target, tables: ["orders", "refunds", "users"] };
    },
    write: ({ name }, table, ids) => repository.write(name, table, ids),
    // A merge may remove a file between its listing and its reading.
    read: (target, table) => repository.ids(target, table).catch(() => repository.ids(target, table)),
    lose: (what) =>
      repository.network.onMerge(async (send) => {
        if (what === "reply") await send();
        throw new Error("lost");
      }),
    cutBranch: ({ target }) => repository.cut(target),
    readBranch: ({ name }, table) => repository.ids(name, table),
    async bypass(target, table, ids) {
      await repository.write(target, table, ids);
      await repository.commit(target);
    },
    async stop() {
      gate.stop();
      await repository.stop();
    },
  };
}
