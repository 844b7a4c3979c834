import { z } from "zod";
import { publicRoute } from "@/lib/access/public-route";
import { signOut } from "@/lib/access/sessions";

export const POST = publicRoute({ summary: "End this session", returns: z.object({}) }, ({ request }) =>
  signOut(request),
);
