import type { Metadata } from "next";
import { ActionLog } from "@/components/action-log/action-log";
import { AdminOnly } from "@/components/settings/admin-only";

export const metadata: Metadata = { title: "Action log" };

export default function Page() {
  return (
    <AdminOnly what="the action log" verb="read">
      <ActionLog />
    </AdminOnly>
  );
}
