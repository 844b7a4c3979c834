import type { Metadata } from "next";
import { Setup } from "@/components/access/setup";

export const metadata: Metadata = { title: "Set up" };

export default function Page() {
  return <Setup />;
}
