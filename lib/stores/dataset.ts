import { type Scope, tableOf } from "@/lib/model/pipelines/table-id";
import type { StoreInfo } from "./store";

/** The name in lineage of the table that has this id. */
export function datasetOf(store: StoreInfo, scope: Scope, id: string) {
  const { schema, name } = tableOf(scope, id);
  return store.dataset(schema, name);
}
