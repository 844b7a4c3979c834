import { route } from "@/lib/access/route";
import { HygieneView } from "@/lib/model/upkeep/hygiene";
import { checkNow } from "@/lib/upkeep/hygiene/background";
import { showHygiene } from "@/lib/upkeep/hygiene/list";

export const POST = route(
  {
    summary: "Start a round of clean-up, and ask the stores for bypasses and branches",
    role: "approver",
    queue: "store calls",
    returns: HygieneView,
  },
  () => checkNow().then(showHygiene),
);
