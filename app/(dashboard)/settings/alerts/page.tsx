import type { Metadata } from "next";
import { Destinations } from "@/components/alerts/destinations";

export const metadata: Metadata = { title: "Alerts" };

export default function Page() {
  return <Destinations />;
}
