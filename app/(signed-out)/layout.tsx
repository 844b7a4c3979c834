import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Logo } from "@/components/ui/logo";

export default function SignedOutLayout({ children }: { children: ReactNode }) {
  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-md flex-col items-center gap-6 px-4 pt-[14vh] pb-8">
      <Logo />
      <Card className="w-full p-6 shadow-xs">{children}</Card>
    </main>
  );
}
