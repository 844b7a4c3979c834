import { loadPages } from "./pages";
import { startServer } from "./server";

export async function serve(): Promise<void> {
  const host = process.env.HOST || "127.0.0.1";
  const port = Number(process.env.PORT || 4700);
  const server = await startServer({ host, port, app: await loadPages(host, port) });
  console.log(`Tidegate is ready at ${server.url}`);

  await new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  await server.stop();
  process.exit(0);
}
