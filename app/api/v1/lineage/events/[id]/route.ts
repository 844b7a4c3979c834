import { z } from "zod";
import { route } from "@/lib/access/route";
import { getEvent } from "@/lib/lineage/ingest/inspector";
import { EventDetail } from "@/lib/model/lineage/ingest";

export const GET = route(
  {
    summary: "Read one lineage event, with secrets hidden",
    role: "viewer",
    params: z.object({ id: z.guid() }),
    returns: EventDetail,
  },
  ({ params }) => getEvent(params.id),
);
