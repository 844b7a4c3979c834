"use client";

import { useSearchParams } from "next/navigation";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Select } from "@/components/ui/field";
import { formatNumber, plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page-header";
import { Code } from "@/components/ui/prose";
import { QueryState } from "@/components/ui/query-state";
import { useUrlState } from "@/components/ui/url-state";
import { type Direction, type GraphView, type NodeQuery, useGraph } from "@/lib/client/lineage";
import { Explorer } from "./explorer";
import { NoLineage } from "./no-lineage";
import { NodePicker } from "./node-picker";

const DIRECTIONS: Record<Direction, string> = {
  both: "Both ways",
  upstream: "Upstream",
  downstream: "Downstream",
};
const RELATIONS: Record<Direction, string> = {
  both: "around",
  upstream: "upstream of",
  downstream: "downstream of",
};
const DEPTHS = [1, 2, 3, 5, 10, 20];
const DEFAULT_DEPTH = 3;

function useStart(): NodeQuery | undefined {
  const search = useSearchParams();
  const name = search.get("name");
  const type = search.get("type") === "job" ? "job" : "dataset";
  return name ? { type, namespace: search.get("namespace") ?? "default", name } : undefined;
}

function Summary({ graph, direction }: { graph: GraphView; direction: Direction }) {
  const start = graph.nodes.find(({ id }) => id === graph.start);
  const others = graph.nodes.filter((node) => node !== start);
  const jobs = others.filter(({ type }) => type === "job").length;
  const counts = `${plural(others.length - jobs, "dataset")} and ${plural(jobs, "job")}`;
  if (!start) return `${counts}. Select one to see its state, where it comes from and what it feeds.`;
  return (
    <>
      {counts} {RELATIONS[direction]} <Code>{start.name}</Code>
    </>
  );
}

export function LineagePage() {
  const start = useStart();
  const [chosenDirection, setDirection] = useUrlState("direction", "both");
  const [chosenDepth, setDepth] = useUrlState("depth", String(DEFAULT_DEPTH));
  const direction = Object.hasOwn(DIRECTIONS, chosenDirection) ? (chosenDirection as Direction) : "both";
  const depth = /^[1-9]\d?$/.test(chosenDepth) ? Number(chosenDepth) : DEFAULT_DEPTH;
  const graph = useGraph(start, direction, depth);

  const controls = start && (
    <>
      <Select aria-label="Direction" value={direction} onChange={({ target }) => setDirection(target.value)}>
        {Object.entries(DIRECTIONS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Select aria-label="Depth" value={depth} onChange={({ target }) => setDepth(target.value)}>
        {[...new Set([...DEPTHS, depth])].map((jobs) => (
          <option key={jobs} value={jobs}>
            {plural(jobs, "job")} deep
          </option>
        ))}
      </Select>
      <ButtonLink variant="ghost" href="/lineage">
        Overview
      </ButtonLink>
    </>
  );
  return (
    <div data-wide>
      <PageHeader
        title="Lineage"
        description={
          graph.data?.nodes.length ? <Summary graph={graph.data} direction={direction} /> : undefined
        }
        actions={
          <>
            <NodePicker />
            {controls}
          </>
        }
      />
      <QueryState query={graph} isEmpty={({ nodes }) => nodes.length === 0} empty={<NoLineage />}>
        {(shown) => (
          <>
            {shown.truncated && (
              <Callout tone="warning" className="mb-3">
                {shown.start
                  ? `This graph is cut off at the nearest ${formatNumber(shown.nodes.length)} nodes. Choose one direction, or less depth.`
                  : "The overview holds only the pipelines and the latest jobs. Find a dataset or job to see the rest."}
              </Callout>
            )}
            <Explorer graph={shown} />
          </>
        )}
      </QueryState>
    </div>
  );
}
