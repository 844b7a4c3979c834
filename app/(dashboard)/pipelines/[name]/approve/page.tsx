import type { Metadata } from "next";
import { ApproveTogether } from "@/components/approvals/together/together";

type Props = { params: Promise<{ name: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Review ${(await params).name} together` };
}

export default async function ApproveTogetherPage({ params }: Props) {
  return <ApproveTogether name={(await params).name} />;
}
