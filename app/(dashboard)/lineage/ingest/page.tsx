import type { Metadata } from "next";
import { IngestPage } from "@/components/ingest/ingest-page";

export const metadata: Metadata = { title: "Ingest" };

export default function Page() {
  return <IngestPage />;
}
