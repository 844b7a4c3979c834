import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { QueryProvider } from "@/components/shell/query-provider";
import { parseTheme, THEME_COOKIE } from "@/components/shell/theme";

export const metadata: Metadata = {
  title: { default: "Tidegate", template: "%s · Tidegate" },
  description: "Write-Audit-Publish with an approval queue, real rollback and lineage in view",
};

export default async function RootLayout({ children }: { children: ReactNode }) {
  // From a cookie, so that the first paint already has the chosen theme.
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <QueryProvider>{children}</QueryProvider>
      </body>
    </html>
  );
}
