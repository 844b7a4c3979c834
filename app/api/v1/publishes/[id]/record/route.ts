import { route } from "@/lib/access/route";
import { PublishId } from "@/lib/model/publishes/requests";
import { downloadRecord, PublishRecord } from "@/lib/publishes/read/whole-record";

export const GET = route(
  {
    summary: "Download a publish's whole record, for an auditor",
    role: "viewer",
    params: PublishId,
    returns: PublishRecord,
  },
  ({ params }) => downloadRecord(params.id),
);
