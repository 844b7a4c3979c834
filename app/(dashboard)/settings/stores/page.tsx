import type { Metadata } from "next";
import { Stores } from "@/components/settings/stores";

export const metadata: Metadata = { title: "Stores" };

export default function Page() {
  return <Stores />;
}
