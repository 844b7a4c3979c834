import { route } from "@/lib/access/route";
import { describeActor } from "@/lib/access/users";
import { MeView } from "@/lib/model/access/users";

export const GET = route(
  { summary: "Say who is calling", role: "viewer", token: "any", returns: MeView },
  ({ actor }) => describeActor(actor),
);
