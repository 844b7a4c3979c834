// `tidegate serve` with no pages, straight from the sources.
import { serve } from "@/lib/cli/serve";
import { messageOf } from "@/lib/platform/errors";
import { fileRouter } from "./file-router";

await serve({ demo: process.argv.includes("--demo"), loadApp: async () => fileRouter() }).catch(
  (error: unknown) => {
    console.error(`tidegate: ${messageOf(error)}`);
    process.exit(1);
  },
);
