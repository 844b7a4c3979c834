import { route } from "@/lib/access/route";
import { updateUser } from "@/lib/access/users";
import { IdParams, UserChange, UserView } from "@/lib/model/access/users";

export const PATCH = route(
  {
    summary: "Rename, deactivate or reactivate a user, or change their role",
    role: "admin",
    params: IdParams,
    body: UserChange,
    returns: UserView,
  },
  ({ actor, params, body }) => updateUser(actor, params.id, body),
);
