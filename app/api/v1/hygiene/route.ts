import { route } from "@/lib/access/route";
import { HygieneView } from "@/lib/model/upkeep/hygiene";
import { showHygiene } from "@/lib/upkeep/hygiene/list";

export const GET = route(
  {
    summary: "Count what is past retention, and the branches that no publish owns",
    role: "viewer",
    returns: HygieneView,
  },
  showHygiene,
);
