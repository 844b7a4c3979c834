// `tidegate serve` with no pages.

import { messageOf } from "@/lib/model/common/errors";
import { serve } from "@/lib/server/serve";

await serve({ demo: process.argv.includes("--demo"), pages: false }).catch((error: unknown) => {
  console.error(`tidegate: ${messageOf(error)}`);
  process.exit(1);
});
