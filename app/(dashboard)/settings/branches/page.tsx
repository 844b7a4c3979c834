import type { Metadata } from "next";
import { Branches } from "@/components/hygiene/branches";

export const metadata: Metadata = { title: "Branches" };

export default function Page() {
  return <Branches />;
}
