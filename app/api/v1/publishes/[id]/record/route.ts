import { route } from "@/lib/access/route";
import { PublishId } from "@/lib/publishes/requests";
import { downloadRecord, PublishRecord } from "@/lib/publishes/whole-record";

export const GET = route(
  {
    summary: "Download a publish's whole record, for an auditor",
    role: "viewer",
    params: PublishId,
    returns: PublishRecord,
  },
  ({ params }) => downloadRecord(params.id),
);
