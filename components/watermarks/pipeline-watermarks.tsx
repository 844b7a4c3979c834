"use client";

import { useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/card";
import { QueryState } from "@/components/ui/query-state";
import { useMayOverride } from "@/lib/client/me";
import type { PipelineView } from "@/lib/client/pipelines";
import { useWatermarks, type WatermarksView } from "@/lib/client/watermarks";
import { ResetDialog, SetDialog } from "./edit-dialogs";
import { WatermarkHistory } from "./history";
import { WatermarkValue } from "./value";

function describe({ fullLoad, pending }: WatermarksView): string {
  const next = fullLoad
    ? "None is set, so the next run is told to do a full load."
    : "The next run starts here.";
  return pending ? `${next} A publish that would move them is on its way.` : next;
}

function Values({ pipeline, watermarks }: { pipeline: PipelineView; watermarks: WatermarksView }) {
  const [open, setOpen] = useState<{ name: string; Dialog: typeof SetDialog }>();
  const mayMove = useMayOverride(pipeline.name).may;
  return (
    <Section title="Watermarks" description={describe(watermarks)}>
      <Card>
        <ul className="divide-y">
          {Object.entries(watermarks.values).map(([name, value]) => (
            <li key={name} className="flex flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-2.5">
              <span className="wrap-anywhere font-medium">{name}</span>
              <Badge>{watermarks.types[name]}</Badge>
              <WatermarkValue value={value} />
              {mayMove && (
                <span className="ml-auto flex gap-2">
                  <Button
                    size="sm"
                    aria-label={`Set ${name}`}
                    onClick={() => setOpen({ name, Dialog: SetDialog })}
                  >
                    Set
                  </Button>
                  <Button
                    size="sm"
                    aria-label={`Reset ${name}`}
                    disabled={value === null}
                    onClick={() => setOpen({ name, Dialog: ResetDialog })}
                  >
                    Reset
                  </Button>
                </span>
              )}
            </li>
          ))}
        </ul>
      </Card>
      {open && (
        <open.Dialog
          pipeline={pipeline}
          watermarks={watermarks}
          name={open.name}
          onClose={() => setOpen(undefined)}
        />
      )}
    </Section>
  );
}

export function PipelineWatermarks({ pipeline }: { pipeline: PipelineView }) {
  return (
    <div className="space-y-7">
      <QueryState query={useWatermarks(pipeline.name)}>
        {(watermarks) => <Values pipeline={pipeline} watermarks={watermarks} />}
      </QueryState>
      <WatermarkHistory pipeline={pipeline.name} />
    </div>
  );
}
