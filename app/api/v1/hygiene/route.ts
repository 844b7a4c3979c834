import { route } from "@/lib/access/route";
import { showHygiene } from "@/lib/hygiene/list";
import { HygieneView } from "@/lib/hygiene/views";

export const GET = route(
  {
    summary: "Count what is past retention, and the branches that no publish owns",
    role: "viewer",
    returns: HygieneView,
  },
  showHygiene,
);
