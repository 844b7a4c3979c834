import { route } from "@/lib/access/route";
import { Named } from "@/lib/model/pipelines/definition";
import { DeliveryView } from "@/lib/model/reliability/alerts";
import { sendTest } from "@/lib/reliability/alerts/deliveries";

export const POST = route(
  { summary: "Send a test alert", role: "admin", params: Named, returns: DeliveryView },
  ({ actor, params }) => sendTest(actor, params.name),
);
