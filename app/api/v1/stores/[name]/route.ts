import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { StoreView } from "@/lib/model/stores/store";
import { deleteStore, saveStore } from "@/lib/pipelines/save-store";
import { StoreConfig } from "@/lib/stores/drivers";
import { getStore } from "@/lib/stores/stores";

export const GET = route(
  { summary: "Show a store", role: "viewer", params: Named, returns: StoreView },
  ({ params }) => getStore(params.name),
);

export const PUT = route(
  {
    summary: "Test a store and save it",
    role: "admin",
    params: Named,
    body: StoreConfig,
    returns: StoreView,
  },
  ({ actor, params, body }) => saveStore(actor, params.name, body),
);

export const DELETE = route(
  { summary: "Remove a store that no pipeline uses", role: "admin", params: Named, returns: StoreView },
  ({ actor, params }) => deleteStore(actor, params.name),
);
