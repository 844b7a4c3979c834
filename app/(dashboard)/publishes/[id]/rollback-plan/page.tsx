import type { Metadata } from "next";
import { Planner } from "@/components/rollback/planner";

export const metadata: Metadata = { title: "Plan a rollback" };

export default async function PlannerPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <Planner key={id} publishId={id} />;
}
