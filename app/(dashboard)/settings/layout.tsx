import type { ReactNode } from "react";
import { SettingsNavigation } from "@/components/settings/navigation";
import { PageHeader } from "@/components/ui/page-header";

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <>
      <PageHeader title="Settings" description="Where the data lives, and who and what may act on it." />
      <SettingsNavigation />
      {children}
    </>
  );
}
