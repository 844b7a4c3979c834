import { db } from "@/lib/platform/db";
import { unavailable } from "@/lib/platform/errors";
import { errorResponse, jsonResponse } from "@/lib/platform/http";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    await db().$queryRaw`SELECT 1`;
    return jsonResponse(200, { status: "ok" });
  } catch {
    return errorResponse(unavailable("Tidegate cannot reach its database."));
  }
}
