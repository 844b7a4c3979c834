"use client";

import { TriangleAlert } from "lucide-react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export default function PageError({ error }: { error: Error }) {
  return (
    <main className="grid min-h-dvh place-items-center">
      <h1 className="sr-only">Error</h1>
      <EmptyState
        icon={TriangleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => window.location.reload()}>Reload</Button>}
      >
        {error.message}
      </EmptyState>
    </main>
  );
}
