import { z } from "zod";
import { publicRoute } from "@/lib/access/public-route";
import { signIn } from "@/lib/access/sessions";
import { Credentials } from "@/lib/model/access/users";

export const POST = publicRoute(
  { summary: "Sign in, and get a session cookie", body: Credentials, returns: z.object({}) },
  ({ body, request }) => signIn(body, request),
);
