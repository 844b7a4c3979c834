import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { ConnectionTest } from "@/lib/model/stores/store";
import { testStore } from "@/lib/stores/stores";

export const POST = route(
  {
    summary: "Test a store's connection and privileges",
    role: "admin",
    params: Named,
    queue: "store calls",
    returns: ConnectionTest,
  },
  ({ params }) => testStore(params.name),
);
