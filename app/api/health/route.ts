import { z } from "zod";
import { publicRoute } from "@/lib/access/public-route";
import { unavailable } from "@/lib/model/common/errors";
import { db } from "@/lib/platform/db/client";

export const GET = publicRoute(
  { summary: "Tell whether Tidegate can serve", returns: z.object({ status: z.literal("ok") }) },
  async () => {
    await db().$queryRaw`SELECT 1`.catch(() =>
      Promise.reject(unavailable("Tidegate cannot reach its database.")),
    );
    return { status: "ok" } as const;
  },
);
