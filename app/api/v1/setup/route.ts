import { redeemLink } from "@/lib/access/links";
import { oidcSettings } from "@/lib/access/oidc/settings";
import { publicRoute } from "@/lib/access/public-route";
import { hasAdmin } from "@/lib/access/users";
import { LinkUse, SetupState, UserView } from "@/lib/model/access/users";

export const GET = publicRoute(
  { summary: "Say whether an admin exists, and how people sign in", returns: SetupState },
  async () => ({
    hasAdmin: await hasAdmin(),
    singleSignOn: oidcSettings()?.label ?? null,
  }),
);

export const POST = publicRoute(
  { summary: "Use a one-time link to set a password", body: LinkUse, returns: UserView },
  ({ body }) => redeemLink(body),
);
