import { inspectLink } from "@/lib/access/links";
import { publicRoute } from "@/lib/access/public-route";
import { LinkCode, LinkView } from "@/lib/model/access/users";

export const POST = publicRoute(
  { summary: "Say what a one-time link is for, without using it", body: LinkCode, returns: LinkView },
  ({ body }) => inspectLink(body.code),
);
