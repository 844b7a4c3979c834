import { listActions } from "@/lib/access/actions";
import { route } from "@/lib/access/route";
import { ActionQuery, ActionView } from "@/lib/model/access/users";
import { pageOf } from "@/lib/model/common/paging";

export const GET = route(
  {
    summary: "Search the action log, newest first",
    role: "admin",
    query: ActionQuery,
    returns: pageOf(ActionView),
  },
  ({ query }) => listActions(query),
);
