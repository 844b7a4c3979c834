import type { Metadata } from "next";
import { AdminOnly } from "@/components/settings/admin-only";
import { Users } from "@/components/settings/users";

export const metadata: Metadata = { title: "Users" };

export default function Page() {
  return (
    <AdminOnly what="users">
      <Users />
    </AdminOnly>
  );
}
