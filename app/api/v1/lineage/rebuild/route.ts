import { route } from "@/lib/access/route";
import { rebuildProjection } from "@/lib/lineage/maintenance";
import { readStats } from "@/lib/lineage/stats";
import { Stats } from "@/lib/lineage/views";
import { Reply } from "@/lib/platform/http";

export const POST = route(
  { summary: "Remake the lineage projection from the log", role: "admin", returns: Stats },
  async ({ actor }) => {
    await rebuildProjection(actor);
    return new Reply(202, await readStats());
  },
);
