import { SampleBadge } from "@/components/ui/badge";
import { CardSection } from "@/components/ui/card";
import { Select } from "@/components/ui/field";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { useUrlState } from "@/components/ui/url-state";
import type { GroupBy, GroupReliability, ReportView } from "@/lib/client/reliability";
import { Change } from "./change";
import { PipelineLink, RowsLink } from "./links";
import { METRICS, type Metric } from "./metrics";

const GROUPINGS: GroupBy[] = ["pipeline", "owner", "tier", "tag"];
const HEADINGS = new Map<Metric, string>([
  [METRICS.gatePassRate, "Gate"],
  [METRICS.checkPassRate, "Checks"],
  [METRICS.badLoads, "Stopped"],
  [METRICS.mttr, "MTTR"],
  [METRICS.timeToAcknowledge, "To acknowledge"],
  [METRICS.exposure, "Exposure"],
  [METRICS.timeToPublish, "To publish"],
  [METRICS.freshness, "On time"],
  [METRICS.coverage, "Coverage"],
  [METRICS.hygiene, "Branches"],
]);

type RowProps = { by: GroupBy; figures: GroupReliability; before?: GroupReliability };

function GroupName({ by, figures: { group, sample } }: RowProps) {
  if (by === "pipeline") return <PipelineLink pipeline={group} sample={sample} />;
  if (group === null) return <span className="text-muted">No {by}</span>;
  return (
    <span className="flex flex-wrap items-center gap-x-2 font-medium">
      {by === "tier" ? `Tier ${group}` : group}
      {sample && <SampleBadge />}
    </span>
  );
}

function FigureCell({ metric, by, figures, before }: RowProps & { metric: Metric }) {
  const { number, text, short } = metric.read(figures);
  if (number === null)
    return (
      <Td numeric className="text-muted">
        {text}
      </Td>
    );
  const content = (
    <>
      <Change brief metric={metric} now={figures} before={before} /> {text}
      <span className="block font-normal text-muted text-xs">{short}</span>
    </>
  );
  return (
    <Td numeric>
      {figures.group === null ? (
        content
      ) : (
        <RowsLink rows={metric.rows} narrow={{ [by]: figures.group }} className="name-link">
          {content}
        </RowsLink>
      )}
    </Td>
  );
}

/** The grouping that the address names. */
export function useGrouping(): [GroupBy, (by: string) => void] {
  const [chosen, choose] = useUrlState("by", "pipeline");
  return [GROUPINGS.find((grouping) => grouping === chosen) ?? "pipeline", choose];
}

export function ByGroup({ by, figures: { groups }, before }: ReportView) {
  const [chosen, choose] = useGrouping();
  const head = (
    <>
      <Th className="first-letter:uppercase">{by}</Th>
      {[...HEADINGS].map(([{ name }, heading]) => (
        <Th key={name} numeric title={name}>
          {heading}
        </Th>
      ))}
    </>
  );
  return (
    <CardSection
      title={`By ${by}`}
      actions={
        <Select
          aria-label="Group by"
          value={chosen}
          onChange={choose}
          options={GROUPINGS.map((grouping) => [grouping, `By ${grouping}`])}
        />
      }
    >
      <Table
        label={`Reliability by ${by}`}
        head={head}
        csv={groups.map(({ group, ...figures }) => ({ group, ...figures }))}
      >
        {groups.map((figures) => {
          const row = { by, figures, before: before.groups.find(({ group }) => group === figures.group) };
          return (
            <Tr key={figures.group}>
              <Td>
                <GroupName {...row} />
              </Td>
              {[...HEADINGS.keys()].map((metric) => (
                <FigureCell key={metric.name} metric={metric} {...row} />
              ))}
            </Tr>
          );
        })}
      </Table>
    </CardSection>
  );
}
