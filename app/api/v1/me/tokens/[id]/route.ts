import { route } from "@/lib/access/route";
import { revokeToken } from "@/lib/access/tokens";
import { IdParams, TokenView } from "@/lib/model/access/users";

export const DELETE = route(
  {
    summary: "Revoke one of your personal tokens",
    role: "viewer",
    signedIn: true,
    params: IdParams,
    returns: TokenView,
  },
  ({ actor, params }) => revokeToken(actor, params.id, { userId: actor.id }),
);
