import { route } from "@/lib/access/route";
import { Named } from "@/lib/pipelines/definition";
import { testStore } from "@/lib/stores/stores";
import { ConnectionTest } from "@/lib/stores/views";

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
