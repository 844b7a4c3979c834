import type { Metadata } from "next";
import { AdminOnly } from "@/components/settings/admin-only";
import { Tokens } from "@/components/settings/tokens";

export const metadata: Metadata = { title: "Tokens" };

export default function Page() {
  return (
    <AdminOnly what="tokens">
      <Tokens />
    </AdminOnly>
  );
}
