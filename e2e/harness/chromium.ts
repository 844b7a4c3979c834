import { chromium } from "@playwright/test";
import { apt, findOnPath, type Installer, isExecutable, offerInstall } from "@/lib/platform/programs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const ON_MACOS = ["Chromium", "Google Chrome"].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/** A browser under test has no business on the network. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function findChromium(): string | undefined {
  const places = [...NAMES.map(findOnPath), ...ON_MACOS, chromium.executablePath()];
  return process.env.TIDEGATE_CHROMIUM || places.find((path) => path && isExecutable(path));
}

export async function ensureChromium(): Promise<void> {
  if (findChromium()) return;
  const download: Installer = {
    needsRoot: false,
    commands: [["npx", "playwright", "install", "--no-shell", "chromium"]],
  };
  await offerInstall("Chromium", [apt("chromium"), download], "set TIDEGATE_CHROMIUM to a browser's path");
}
