import type { Metadata } from "next";
import { StartedPlan } from "@/components/rollback/started-plan";

export const metadata: Metadata = { title: "Rollback plan" };

export default async function RollbackPlanPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <StartedPlan key={id} id={id} />;
}
