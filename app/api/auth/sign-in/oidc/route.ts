import { z } from "zod";
import { startSignIn } from "@/lib/access/oidc/sign-in";
import { publicRoute } from "@/lib/access/public-route";

export const POST = publicRoute(
  {
    summary: "Begin single sign-on, and get the provider's address",
    body: z.object({ next: z.string().max(2000).nullable().default(null) }),
    returns: z.object({ url: z.string() }),
  },
  ({ body, request }) => startSignIn(body.next, request),
);
