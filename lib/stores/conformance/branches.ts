import { expect } from "vitest";
import type { Cases } from "./case";
import { PAGE_SIZE } from "./harness";
import type { Opened, Scene } from "./scene";

const cutBranch = async ({ harness, place }: Scene): Promise<string> =>
  (await harness.cutBranch?.(place)) ?? expect.unreachable("The harness needs `cutBranch`.");

const bypass = ({ harness, target }: Scene, table: string, ids: number[]): Promise<void> =>
  harness.bypass?.(target, table, ids) ?? expect.unreachable("The harness needs `bypass`.");

export const BRANCHES = {
  "a release spares what is live, and what a rollback needs": {
    async run(scene, [orders]) {
      const old = await scene.publish({ [orders]: [1] });
      const previous = await scene.publish({ [orders]: [2] });
      const live = await scene.publish({ [orders]: [3] });
      expect([await scene.release(old), await scene.release(old)]).toEqual([true, true]);
      if (scene.store.branches) expect(await scene.lists(old.branch)).toBe(false);
      await scene.expectLive({ [orders]: [3] });
      if (!scene.store.guarantees.rollback) return;

      await scene.rollBack(live);
      expect(await scene.release(live)).toBe(true);
      await scene.release(previous);
      await scene.expectLive({ [orders]: [2] });
    },
  },

  "pages of branches are listed until they are released": {
    needs: ["branches"],
    async run(scene, [orders]) {
      const made: Opened[] = [await scene.stage({ [orders]: [1] })];
      while (made.length <= PAGE_SIZE) {
        const opened = await scene.open([orders]);
        await scene.write(opened.branch, { [orders]: [2] });
        made.push(opened);
      }
      for (const { branch } of made) expect(await scene.lists(branch)).toBe(true);
      for (const opened of made) expect(await scene.release(opened)).toBe(true);
      for (const { branch } of made) expect(await scene.lists(branch)).toBe(false);
      expect(await scene.store.release(scene.newBranch(), null)).toBe(true);
      await scene.expectLive({ [orders]: [] });
    },
  },

  "a branch that someone else made is published, and never removed": {
    needs: ["attach"],
    async run(scene, [orders]) {
      await scene.publish({ [orders]: [1] });
      const name = await cutBranch(scene);
      await scene.write(scene.newBranch(name), { [orders]: [2] });
      const published = await scene.goLive(await scene.seal(await scene.attach(name, [orders])));
      await scene.expectLive({ [orders]: [2] });
      await scene.publish({ [orders]: [3] });
      await scene.release(published);
      expect(await scene.harness.readBranch?.(published.branch, orders)).toEqual([2]);
    },
  },

  "an attached branch that is older than the target is refused, or its base is called unknown": {
    needs: ["attach", "compareAndSwap"],
    async run(scene, [orders]) {
      await scene.publish({ [orders]: [1] });
      const name = await cutBranch(scene);
      await scene.write(scene.newBranch(name), { [orders]: [2] });
      await scene.publish({ [orders]: [3] });
      const attached = await scene.attach(name, [orders]);
      if (!attached.isBaseKnown) return;
      const outcome = await scene.run(scene.publishing(await scene.seal(attached)));
      expect(outcome).toMatchObject({ kind: "refused", fault: "moved" });
      await scene.expectLive({ [orders]: [3] });
    },
  },

  "our own operations are no bypass": {
    needs: ["bypasses"],
    async run(scene, [orders, refunds]) {
      const first = await scene.publish({ [orders]: [1] });
      const other = await scene.publish({ [refunds]: [2] });
      expect(await scene.bypasses(first, { ...other, receipt: {} })).toEqual([]);
      if (!scene.store.guarantees.rollback) return;
      const undone = await scene.rollBack(await scene.publish({ [orders]: [3] }));
      expect(await scene.bypasses(undone, await scene.rollBack(other))).toEqual([]);
    },
  },

  "someone else's change is a bypass, and no earlier branch overwrites it": {
    needs: ["bypasses"],
    async run(scene, [orders, refunds]) {
      const last = [await scene.publish({ [orders]: [1] }), await scene.publish({ [refunds]: [2] })];
      const earlier = await scene.stage({ [orders]: [3] });
      await bypass(scene, orders, [666]);
      const found = await scene.bypasses(...last);
      expect(found).toEqual([{ table: orders, mark: expect.any(String), description: expect.any(String) }]);
      expect(await scene.bypasses(...last)).toEqual(found);

      if (scene.store.guarantees.compareAndSwap) {
        expect(await scene.run(scene.publishing(earlier))).toMatchObject({ kind: "refused", fault: "moved" });
        await scene.expectLive({ [orders]: [666] });
      }
      await bypass(scene, orders, [667]);
      const [again] = await scene.bypasses(...last);
      expect([again?.table, again?.mark === found[0]?.mark]).toEqual([orders, false]);
    },
  },
} satisfies Cases;
