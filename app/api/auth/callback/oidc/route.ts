import { z } from "zod";
import { finishSignIn } from "@/lib/access/oidc/sign-in";
import { publicRoute } from "@/lib/access/public-route";

export const GET = publicRoute({ summary: "Finish single sign-on", returns: z.object({}) }, ({ request }) =>
  finishSignIn(request),
);
