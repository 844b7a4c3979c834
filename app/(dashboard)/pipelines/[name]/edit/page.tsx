import type { Metadata } from "next";
import { PipelineEditor } from "@/components/pipelines/editor/editor";

type Props = { params: Promise<{ name: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Edit ${(await params).name}` };
}

export default async function EditPipelinePage({ params }: Props) {
  return <PipelineEditor name={(await params).name} />;
}
