import { Command } from "commander";

export function serveCommand(): Command {
  return new Command("serve")
    .description("run the dashboard, the API and the worker")
    .option("--demo", "also load the sample warehouse")
    .action(async ({ demo }: { demo?: boolean }) => {
      // Loaded on use, so that the other commands start without Next and Prisma.
      const { serve } = await import("@/lib/server/serve");
      await serve({ demo });
    });
}
