import { TextLink } from "@/components/ui/link";
import { type PipelineView, pipelineHref } from "@/lib/client/pipelines";

/** Goes on from a sentence about a table. With no other pipeline that publishes it, it shows nothing. */
export function Sharing({ pipeline, table }: { pipeline: PipelineView; table: string }) {
  const shared = pipeline.shared.find((candidate) => candidate.table === table);
  if (!shared) return null;
  const isOwner = shared.owner === pipeline.name;
  return (
    <>
      . {isOwner ? "Shared with" : "Belongs to"}{" "}
      {(isOwner ? shared.with : [shared.owner]).map((name, at) => (
        <span key={name}>
          {at > 0 && ", "}
          <TextLink href={pipelineHref(name)}>{name}</TextLink>
        </span>
      ))}
    </>
  );
}
