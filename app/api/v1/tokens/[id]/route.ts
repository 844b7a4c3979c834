import { route } from "@/lib/access/route";
import { revokeToken } from "@/lib/access/tokens";
import { IdParams, TokenView } from "@/lib/model/access/users";

export const DELETE = route(
  { summary: "Revoke any token", role: "admin", params: IdParams, returns: TokenView },
  ({ actor, params }) => revokeToken(actor, params.id),
);
