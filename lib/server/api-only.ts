// `tidegate serve` with no pages: for `npm run dev`, where Next runs apart, and for tests.

import { messageOf } from "@/lib/model/common/errors";
import { serve } from "./serve";

await serve({ demo: process.argv.includes("--demo"), pages: false }).catch((error: unknown) => {
  console.error(`tidegate: ${messageOf(error)}`);
  process.exit(1);
});
