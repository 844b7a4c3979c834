import { route } from "@/lib/access/route";
import { checkNow } from "@/lib/hygiene/background";
import { showHygiene } from "@/lib/hygiene/list";
import { HygieneView } from "@/lib/hygiene/views";

export const POST = route(
  {
    summary: "Start a round of clean-up, and ask the stores for bypasses and branches",
    role: "approver",
    queue: "store calls",
    returns: HygieneView,
  },
  () => checkNow().then(showHygiene),
);
