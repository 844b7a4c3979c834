import { z } from "zod";
import { exportActions } from "@/lib/access/actions";
import { route } from "@/lib/access/route";
import { ActionExport, ActionView } from "@/lib/model/access/users";

export const GET = route(
  {
    summary: "Download the action log as JSON or CSV",
    role: "admin",
    query: ActionExport,
    produces: "text/csv",
    queue: "exports",
    returns: z.array(ActionView),
  },
  async ({ query }) => exportActions(query),
);
