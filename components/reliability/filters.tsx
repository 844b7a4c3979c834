"use client";

import { Input, Select } from "@/components/ui/field";
import { setUrlParams } from "@/components/ui/url-state";
import { PipelineFilters } from "./pipeline-filters";
import { DEFAULT_RANGE, RANGES, type Window } from "./window";

type FiltersProps = Window & { range: number | null };

export function Filters({ first, last, range }: FiltersProps) {
  function chooseRange(days: string) {
    if (days === "") setUrlParams({ days: null, from: first, to: last });
    else setUrlParams({ days: Number(days) === DEFAULT_RANGE ? null : days, from: null, to: null });
  }

  const dayInput = (param: "from" | "to", label: string, day: string) => (
    <span className="w-36">
      <Input
        type="date"
        aria-label={label}
        value={day}
        onChange={({ target }) => target.value && setUrlParams({ [param]: target.value })}
      />
    </span>
  );

  return (
    <>
      <PipelineFilters />
      <Select aria-label="Window" value={range ?? ""} onChange={({ target }) => chooseRange(target.value)}>
        {RANGES.map((days) => (
          <option key={days} value={days}>
            Last {days} days
          </option>
        ))}
        <option value="">Chosen days</option>
      </Select>
      {range === null && dayInput("from", "First day", first)}
      {range === null && dayInput("to", "Last day", last)}
    </>
  );
}
