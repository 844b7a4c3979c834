import { route } from "@/lib/access/route";
import { readStats } from "@/lib/lineage/details/stats";
import { rebuildProjection } from "@/lib/lineage/projection/maintenance";
import { Stats } from "@/lib/model/lineage/nodes";
import { Reply } from "@/lib/platform/http/replies";

export const POST = route(
  { summary: "Remake the lineage projection from the log", role: "admin", returns: Stats },
  async ({ actor }) => {
    await rebuildProjection(actor);
    return new Reply(202, await readStats());
  },
);
