import type { Guarantees } from "@/lib/model/stores/store";
import type { Capabilities } from "../capabilities";
import type { Place } from "./harness";
import type { Scene } from "./scene";

type Flag = Exclude<keyof Guarantees, "notes">;

/** A guarantee that the store declares, a capability, or an optional method of its harness. */
export type Need = Flag | keyof Capabilities | "snapshotId" | "breakTable" | "ownApply";

export type Case = { needs?: Need[]; run(scene: Scene, tables: Place["tables"]): Promise<void> };

export type Cases = Record<string, Case>;
