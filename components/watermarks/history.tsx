"use client";

import Link from "next/link";
import { Card, Section } from "@/components/ui/card";
import { Checkbox } from "@/components/ui/field";
import { LoadMore, QueryState } from "@/components/ui/query-state";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { useUrlState } from "@/components/ui/url-state";
import { publishHref } from "@/lib/client/publishes";
import { useWatermarkHistory, type WatermarkChangeView } from "@/lib/client/watermarks";
import { Movement } from "./value";

const CAUSES = {
  publish: "Publish of",
  rollback: "Rollback of",
  skip: "Skip of",
  set: "Set",
  reset: "Reset",
};

function Change({ change }: { change: WatermarkChangeView }) {
  const { name, previous, value, cause, publish, by, reason, at, formerTarget } = change;
  return (
    <Tr className="align-top">
      <Td>
        <div className="wrap-anywhere font-medium">{name}</div>
        <Movement from={previous} to={value} />
      </Td>
      <Td className="wrap-anywhere">
        {CAUSES[cause]}{" "}
        {publish && (
          <Link href={publishHref(publish.id)} className="name-link">
            {publish.key}
          </Link>
        )}
        {cause !== "publish" && cause !== "rollback" && ` by ${by}`}
        {reason && <div className="text-muted">{reason}</div>}
        {formerTarget && (
          <div className="text-muted">
            For an earlier target{formerTarget.target && `: ${formerTarget.target} in ${formerTarget.store}`}
          </div>
        )}
      </Td>
      <Td numeric className="text-muted">
        <RelativeTime time={at} />
      </Td>
    </Tr>
  );
}

export function WatermarkHistory({ pipeline }: { pipeline: string }) {
  const [only, setOnly] = useUrlState("changes");
  const query = useWatermarkHistory(pipeline, only ? ["rollback", "skip", "set", "reset"] : undefined);
  return (
    <Section
      title="History"
      actions={
        <Checkbox
          label="Hide publishes"
          checked={only !== ""}
          onChange={(event) => setOnly(event.target.checked ? "decided" : null)}
        />
      }
    >
      <Card>
        <QueryState
          query={query}
          empty={
            <p className="px-4 py-3 text-muted">
              {only
                ? "No rollback, skip, set or reset has moved a watermark."
                : "No watermark has moved yet."}
            </p>
          }
        >
          {(changes) => (
            <Table
              label="Watermark history"
              head={
                <>
                  <Th>Change</Th>
                  <Th>Cause</Th>
                  <Th numeric>When</Th>
                </>
              }
            >
              {changes.map((change) => (
                <Change key={change.id} change={change} />
              ))}
            </Table>
          )}
        </QueryState>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}
