import type { Metadata } from "next";
import { Pipeline } from "@/components/pipelines/pipeline";

type Props = { params: Promise<{ name: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function PipelinePage({ params }: Props) {
  return <Pipeline name={(await params).name} />;
}
