import type { Metadata } from "next";
import { ApiReference } from "@/components/api-reference/reference";

export const metadata: Metadata = { title: "API" };

export default function Page() {
  return <ApiReference />;
}
