import { issuePasswordLink } from "@/lib/access/links";
import { route } from "@/lib/access/route";
import { IdParams, InvitationView } from "@/lib/model/access/users";

export const POST = route(
  {
    summary: "Make a one-time link that sets a user's password",
    role: "admin",
    params: IdParams,
    returns: InvitationView,
  },
  ({ actor, params }) => issuePasswordLink(actor, params.id),
);
