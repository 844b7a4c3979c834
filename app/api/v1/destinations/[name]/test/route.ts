import { route } from "@/lib/access/route";
import { sendTest } from "@/lib/alerts/deliveries";
import { DeliveryView } from "@/lib/alerts/views";
import { Named } from "@/lib/pipelines/definition";

export const POST = route(
  { summary: "Send a test alert", role: "admin", params: Named, returns: DeliveryView },
  ({ actor, params }) => sendTest(actor, params.name),
);
