import type { Metadata } from "next";
import { Review } from "@/components/review/review";

export const metadata: Metadata = { title: "Review" };

export default async function ReviewPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <Review key={id} id={id} />;
}
