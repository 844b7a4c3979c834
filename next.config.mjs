import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // Left external, these become symlinks under .next, which `npm pack` drops.
  transpilePackages: ["pg", "@prisma/client", "pino"],
  turbopack: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    // Only pino's transports use it, and we use none. It can be neither bundled nor left as a symlink.
    resolveAlias: { "thread-stream": "./scripts/no-thread-stream.cjs" },
  },
  // `npm run typecheck` does this.
  typescript: { ignoreBuildErrors: true },
};
