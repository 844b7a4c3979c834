import type { Guarantees } from "@/lib/model/stores/store";
import type { Place } from "./harness";
import type { Scene } from "./scene";

type Flag = Exclude<keyof Guarantees, "notes">;

/** A guarantee that the store declares, an optional method of the store, or one of its harness. */
export type Need = Flag | "attach" | "branches" | "bypasses" | "snapshotId" | "ownApply";

export type Case = { needs?: Need[]; run(scene: Scene, tables: Place["tables"]): Promise<void> };

export type Cases = Record<string, Case>;
