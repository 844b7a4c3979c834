import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // Next serves pages alone. It does not see app/api/**/route.ts, which lib/server/router.ts answers.
  pageExtensions: ["tsx"],
  turbopack: { root: fileURLToPath(new URL(".", import.meta.url)) },
  // `npm run typecheck` does this.
  typescript: { ignoreBuildErrors: true },
};
