// `tidegate serve` with no pages.

import { messageOf } from "@/lib/model/common/errors";
import { serve } from "@/lib/server/serve";
import { fileRouter, type LoadRoute } from "./file-router";

// In this form, the bundler takes in every route file.
const load: LoadRoute = ({ path }) => import(`../../app/api/${path.slice("/api/".length)}/route.ts`);

await serve({ demo: process.argv.includes("--demo"), loadApp: async () => fileRouter(load) }).catch(
  (error: unknown) => {
    console.error(`tidegate: ${messageOf(error)}`);
    process.exit(1);
  },
);
