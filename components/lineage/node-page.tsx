import { Waypoints } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { CardSection, Section } from "@/components/ui/card";
import { Fact, TimeFact } from "@/components/ui/facts";
import { formatNumber } from "@/components/ui/format";
import { Link, TextLink } from "@/components/ui/link";
import { RelativeTime } from "@/components/ui/relative-time";
import { graphHref, type Named, type NodeQuery } from "@/lib/client/lineage";
import { jobsHref, type Neighbours, type NodeDetails } from "@/lib/client/lineage-details";
import { pipelineHref } from "@/lib/client/pipelines";
import { NodeLink } from "./node-link";
import { ownerNames } from "./owners";

export const LINEAGE_CRUMB = { label: "Lineage", href: "/lineage" };

export function useNameInUrl(): Named {
  const params = useSearchParams();
  return { namespace: params.get("namespace") ?? "", name: params.get("name") ?? "" };
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Tidegate`;
  }, [title]);
}

export function WithSidebar({ sidebar, children }: { sidebar: ReactNode; children: ReactNode }) {
  return (
    <div className="grid items-start gap-x-10 gap-y-7 xl:grid-cols-[minmax(0,1fr)_21rem]">
      <div className="min-w-0 space-y-7">{children}</div>
      <div className="min-w-0 divide-y *:py-5 *:first:pt-0">{sidebar}</div>
    </div>
  );
}

export function GraphButton({ node }: { node: NodeQuery }) {
  return (
    <ButtonLink icon={Waypoints} href={graphHref(node)}>
      Show in the graph
    </ButtonLink>
  );
}

export function CodeSection({ title, text }: { title: string; text: string | null | undefined }) {
  if (!text) return null;
  return (
    <CardSection title={title}>
      <CodeBlock text={text} />
    </CardSection>
  );
}

export function CodeBlock({ text }: { text: string }) {
  return (
    <pre
      // biome-ignore lint/a11y/noNoninteractiveTabindex: long code must scroll by keyboard too
      tabIndex={0}
      className="max-h-120 overflow-auto bg-subtle px-4 py-3 text-xs leading-relaxed -outline-offset-2"
    >
      {text.replace(/^\s*\n/, "").trimEnd()}
    </pre>
  );
}

/** A job's tags lead to the jobs that share them. */
export function Tags({ node }: { node: Pick<NodeDetails, "type" | "tags"> }) {
  return node.tags.map((tag) => (
    <Badge key={tag} title={tag} className="max-w-full">
      {node.type === "job" ? (
        <Link href={jobsHref({ tag })} className="truncate hover:underline">
          {tag}
        </Link>
      ) : (
        <span className="truncate">{tag}</span>
      )}
    </Badge>
  ));
}

/** The facts that datasets and jobs share. Put them in `Facts`. */
export function NodeFacts({ node }: { node: NodeDetails }) {
  const { gate } = node;
  const owners = ownerNames([...(gate?.owner ? [gate.owner] : []), ...node.owners]);
  return (
    <>
      <Fact label="Namespace">{node.namespace}</Fact>
      <Fact label="Owner">{owners.join(", ") || "No owner"}</Fact>
      {gate && (
        <Fact label="Pipeline">
          <TextLink href={pipelineHref(gate.pipeline)}>{gate.pipeline}</TextLink>
          {gate.tier !== null && `, tier ${gate.tier}`}
        </Fact>
      )}
      <TimeFact label="First seen" time={node.firstSeen} />
      <TimeFact label="Last event" time={node.lastSeen} />
    </>
  );
}

export function NeighbourList({
  title,
  neighbours: { items, total },
}: {
  title: string;
  neighbours: Neighbours;
}) {
  return (
    <Section title={title} count={total}>
      {total === 0 && <p className="text-muted">None reported.</p>}
      <ul className="max-h-96 space-y-1.5 overflow-y-auto">
        {items.map((node) => (
          <li key={node.id} className="flex items-baseline justify-between gap-3">
            <NodeLink node={node} />
            {node.manual ? (
              <Badge>Added by hand</Badge>
            ) : (
              <RelativeTime time={node.lastSeen} className="text-muted text-xs" />
            )}
          </li>
        ))}
      </ul>
      {total > items.length && (
        <p className="mt-2 text-muted">And {formatNumber(total - items.length)} more.</p>
      )}
    </Section>
  );
}
